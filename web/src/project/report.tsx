import type { ReactNode } from "react";
import { closeDialog, showDialog } from "../forms/dialogs";
import { Button, Dialog } from "../theme";

/** Tells what came of work on many pages. */
export function report(title: string, body: ReactNode): void {
  showDialog(
    <Dialog title={title} onClose={closeDialog}>
      <div className="form">{body}</div>
      <div className="actions">
        <Button variant="primary" onClick={closeDialog}>
          Done
        </Button>
      </div>
    </Dialog>,
  );
}
