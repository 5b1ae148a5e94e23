import type { ReactNode } from "react";
import { Button, Dialog } from "../theme";
import { Copyable } from "./Copyable";
import { closeDialog, showDialog } from "./dialogs";

/** Tells what came of an action, in place of its dialog. */
export function report(title: string, body: ReactNode): void {
  const done = (
    <Button variant="primary" onClick={closeDialog}>
      Done
    </Button>
  );
  showDialog(
    <Dialog title={title} onClose={closeDialog} actions={done}>
      <div className="form">{body}</div>
    </Dialog>,
  );
}

/** For a key, link or secret that the server will never show again. */
export function showOnce(title: string, value: string, about: string): void {
  report(
    title,
    <>
      <p>{about} Copy it now: it is not shown again.</p>
      <Copyable label={title} value={value} />
    </>,
  );
}
