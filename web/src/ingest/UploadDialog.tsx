import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";
import { editorLink, itemLink } from "../api/links";
import { closeDialog } from "../forms/dialogs";
import { Failure } from "../forms/Loaded";
import { useStore } from "../state/Store";
import { Button, count, Dialog } from "../theme";
import { arrivedIn } from "./batches";
import { DropZone } from "./DropZone";
import { FileList } from "./FileList";
import type { Upload, UploadState } from "./Upload";

export function progressOf(
  { total }: Upload,
  { phase, arrived, share }: UploadState,
): string {
  if (phase === "reading")
    return total === 1 ? "Preparing the file" : "Preparing the files";
  if (phase === "ending") return "Stopping";
  if (total > 1)
    return `${arrived.toLocaleString("en")} of ${count(total, "file")} uploaded`;
  if (phase !== "sending") return "Not uploaded";
  return share > 0.999 ? "Checking the image" : "Uploading";
}

/** One page opens in the editor, on its job. Several open as their item. */
function resultLink({ total }: Upload, { batches }: UploadState): string {
  const [file] = arrivedIn(batches);
  const itemId = batches[0]?.itemId ?? "";
  return total === 1 && file
    ? editorLink({
        itemImageId: file.itemImageId,
        itemId,
        jobId: file.transcriptionJobId,
      })
    : itemLink(itemId);
}

function Cancelled({ upload }: { upload: Upload }): ReactNode {
  const { state } = upload;
  const actions = (
    <Link
      className="button primary"
      href={resultLink(upload, state)}
      onClick={closeDialog}
    >
      Open the item
    </Link>
  );
  return (
    <Dialog title="Upload cancelled" onClose={closeDialog} actions={actions}>
      <p>
        The item keeps the {count(state.arrived, "page")} that had arrived. Any
        transcription that was under way has been stopped.
      </p>
    </Dialog>
  );
}

export function UploadDialog({ upload }: { upload: Upload }): ReactNode {
  const state = useStore(upload, (all) => all);
  const [, navigate] = useLocation();
  const { phase, arrived, missing, error, cancelled } = state;
  const showsCancelled = cancelled && arrived > 0;
  useEffect(() => {
    if (phase !== "ended" || showsCancelled) return;
    closeDialog();
    if (!cancelled) navigate(resultLink(upload, upload.state));
  }, [phase, cancelled, showsCancelled, upload, navigate]);
  if (showsCancelled) return <Cancelled upload={upload} />;

  const stopped = phase === "stopped";
  const wantsFiles = stopped && upload.wantsFiles;
  const actions = (
    <>
      <Button disabled={phase === "ending"} onClick={() => upload.cancel()}>
        Cancel upload
      </Button>
      {stopped && arrived > 0 && (
        <Button onClick={() => upload.keepArrived()}>
          Finish without the rest
        </Button>
      )}
      {stopped && !wantsFiles && (
        <Button variant="primary" onClick={() => upload.resume([])}>
          Try again
        </Button>
      )}
      {upload.isWorking && upload.total > 1 && (
        <Button onClick={closeDialog}>Continue in the background</Button>
      )}
    </>
  );
  return (
    <Dialog
      title={`Upload of ${upload.destination.name}`}
      onClose={closeDialog}
      actions={actions}
    >
      <div className="upload-progress">
        <p role="status">{progressOf(upload, state)}</p>
        <progress
          aria-label="Progress"
          value={stopped ? arrived / upload.total : state.share}
        />
      </div>
      <Failure error={error} />
      {stopped && !error && (
        <div className="field">
          <span className="label">Missing files</span>
          <FileList
            label="Missing files"
            files={missing.map(({ filename, reason }) => ({
              name: filename,
              problem: reason,
            }))}
          />
        </div>
      )}
      {wantsFiles && (
        <DropZone
          prompt="Choose the same files again"
          hint="Only the missing ones are sent."
          onChosen={(chosen) => upload.resume(chosen.map(({ file }) => file))}
        />
      )}
    </Dialog>
  );
}
