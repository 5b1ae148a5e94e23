import type { ReactNode } from "react";
import { inPlainWords } from "../api/wording";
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

export function Warnings({ warnings }: { warnings: string[] }): ReactNode {
  return (
    warnings.length > 0 && (
      <ul className="warnings" tabIndex={0} aria-label="Warnings">
        {[...new Set(warnings)].map((warning) => (
          <li key={warning}>{inPlainWords(warning)}</li>
        ))}
      </ul>
    )
  );
}
