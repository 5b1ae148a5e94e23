import { type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { itemLink } from "../api/links";
import { closeDialog, showDialog } from "../forms/dialogs";
import { Failure } from "../forms/Loaded";
import { useStore } from "../state/Store";
import { Button, bytes, Dialog, Notice } from "../theme";
import type { DocumentState, DocumentUpload } from "./DocumentUpload";

const PHASES: Record<DocumentState["phase"], string> = {
  reading: "Preparing the file",
  sending: "Uploading",
  checking: "Counting the pages",
  stopped: "Not uploaded",
  ended: "",
};

export function DocumentDialog({
  upload,
}: {
  upload: DocumentUpload;
}): ReactNode {
  const { phase, share, error, itemId } = useStore(upload, (all) => all);
  const [, navigate] = useLocation();
  useEffect(() => {
    if (phase !== "ended") return;
    closeDialog();
    if (itemId) navigate(itemLink(itemId));
  }, [phase, itemId, navigate]);

  const { size } = upload.file;
  const actions = (
    <>
      <Button disabled={phase === "checking"} onClick={() => upload.cancel()}>
        Cancel upload
      </Button>
      {phase === "stopped" ? (
        <Button variant="primary" onClick={() => upload.resume()}>
          Try again
        </Button>
      ) : (
        <Button onClick={closeDialog}>Continue in the background</Button>
      )}
    </>
  );
  return (
    <Dialog
      title={`Upload of ${upload.options.name}`}
      onClose={closeDialog}
      actions={actions}
    >
      <div className="upload-progress">
        <p>
          <span role="status">{PHASES[phase]}</span>{" "}
          {phase === "sending" && (
            <span className="muted">
              {bytes(Math.round(share * size))} of {bytes(size)}
            </span>
          )}
        </p>
        <progress
          aria-label="Progress"
          value={phase === "stopped" ? 0 : share}
        />
      </div>
      <Failure error={error} />
    </Dialog>
  );
}

/** Stands in for the dialog while that is closed. */
export function DocumentNotice({
  upload,
}: {
  upload: DocumentUpload;
}): ReactNode {
  const phase = useStore(upload, (state) => state.phase);
  return (
    <Notice
      tone={phase === "stopped" ? "warning" : "info"}
      busy={phase !== "stopped"}
      actions={
        <Button onClick={() => showDialog(<DocumentDialog upload={upload} />)}>
          Show
        </Button>
      }
    >
      <strong>
        <bdi>{upload.options.name}</bdi>
      </strong>
      : {PHASES[phase]}.
    </Notice>
  );
}
