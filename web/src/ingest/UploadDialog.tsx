import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";
import { editorLink, itemLink, libraryLink } from "../api/links";
import { closeDialog, showDialog } from "../forms/dialogs";
import { Failure } from "../forms/Loaded";
import { useStore } from "../state/Store";
import { Button, bytes, count, Dialog } from "../theme";
import { DropZone } from "./DropZone";
import { FileList } from "./FileList";
import { folderOf } from "./files";
import type { Planned } from "./plan";
import type { Options } from "./Transfer";
import { Upload, type UploadState } from "./Upload";

export function startUpload(plan: Planned[], options: Options): void {
  showDialog(<UploadDialog upload={Upload.start(plan, options)} />);
}

export function progressOf(
  { transfer }: Upload,
  { phase, arrived, total, doneBytes, totalBytes }: UploadState,
): string {
  if (phase === "reading")
    return total === 1 ? "Preparing the file" : "Preparing the files";
  if (phase === "ending") return "Stopping";
  if (total > 1)
    return `${arrived.toLocaleString("en")} of ${count(total, "file")} uploaded`;
  if (phase !== "sending")
    return doneBytes ? "Partly uploaded" : "Not uploaded";
  if (doneBytes < totalBytes - 1) return "Uploading";
  return transfer.batches[0]?.isDocument
    ? "Counting the pages"
    : "Checking the image";
}

/** A new item of one image opens in the editor, on its job. Several items open as the collection that holds them all. */
function resultLink({ transfer, plan }: Upload): string | undefined {
  const [item, ...others] = transfer.items.values();
  if (!item) return undefined;
  if (others.length) {
    let { collection } = item;
    const holds = (other: typeof item) =>
      `${other.collection}/`.startsWith(`${collection}/`);
    while (collection && !others.every(holds))
      collection = folderOf(collection);
    return libraryLink(collection);
  }
  const [file, ...more] = transfer.batches.flatMap(({ files }) => files);
  const isOnePage = plan[0]?.pages.length === 1 && !plan[0].itemId;
  return isOnePage && file?.itemImageId && !more.length
    ? editorLink({
        itemImageId: file.itemImageId,
        itemId: item.id,
        jobId: file.transcriptionJobId,
      })
    : itemLink(item.id);
}

function Outcome({ upload }: { upload: Upload }): ReactNode {
  const { transfer, state, plan, options } = upload;
  const link = resultLink(upload);
  const isRepeat = !!link && !state.total && !state.cancelled;
  useEffect(() => upload.forget(), [upload]);
  const actions = (
    <>
      {isRepeat && (
        <Button onClick={() => startUpload(plan, { ...options, again: true })}>
          Add a second copy
        </Button>
      )}
      {link ? (
        <Link className="button primary" href={link} onClick={closeDialog}>
          {transfer.items.size > 1 ? "Show the items" : "Open the item"}
        </Link>
      ) : (
        <Button variant="primary" onClick={closeDialog}>
          Done
        </Button>
      )}
    </>
  );
  const title = state.arrived
    ? `Uploaded ${count(state.arrived, "file")}`
    : "Nothing was added";
  return (
    <Dialog
      title={state.cancelled ? "Upload cancelled" : title}
      onClose={closeDialog}
      actions={actions}
    >
      {state.cancelled && state.arrived > 0 && (
        <p>
          {transfer.items.size > 1
            ? `The ${count(state.arrived, "file")} that had arrived will stay. Items that were not complete are no longer being transcribed.`
            : `The item keeps the ${count(state.arrived, "page")} that had arrived. Any transcription that was under way has been stopped.`}
        </p>
      )}
      {transfer.notes.size > 0 && (
        <ul className="warnings" aria-label="Notes" tabIndex={0}>
          {Array.from(transfer.notes, (note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
    </Dialog>
  );
}

export function UploadDialog({ upload }: { upload: Upload }): ReactNode {
  const state = useStore(upload, (all) => all);
  const [, navigate] = useLocation();
  const { phase, arrived, missing, error, cancelled, doneBytes, totalBytes } =
    state;
  const hasOutcome =
    phase === "ended" &&
    (upload.transfer.notes.size > 0 || (cancelled && arrived > 0));
  useEffect(() => {
    if (phase !== "ended" || hasOutcome) return;
    closeDialog();
    const link = resultLink(upload);
    if (link && !cancelled && arrived) navigate(link);
  }, [phase, cancelled, arrived, hasOutcome, upload, navigate]);
  if (hasOutcome) return <Outcome upload={upload} />;

  const stopped = phase === "stopped";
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
      {stopped && upload.canTryAgain && (
        <Button
          variant={error ? "primary" : "plain"}
          onClick={() => upload.resume()}
        >
          Try again
        </Button>
      )}
      {upload.isWorking && (
        <Button onClick={closeDialog}>Continue in the background</Button>
      )}
    </>
  );
  return (
    <Dialog
      title={`Upload of ${upload.name}`}
      onClose={closeDialog}
      actions={actions}
    >
      <div className="upload-progress">
        <p>
          <span role="status">{progressOf(upload, state)}</span>{" "}
          {phase !== "reading" && totalBytes > 0 && (
            <span className="muted">
              {bytes(Math.round(doneBytes))} of {bytes(totalBytes)}
            </span>
          )}
        </p>
        <progress
          aria-label="Progress"
          max={totalBytes || 1}
          value={doneBytes}
        />
      </div>
      <Failure error={error} />
      {stopped && !error && (
        <>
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
          <DropZone
            prompt="Choose the same files or folder again"
            hint="Only what is missing is sent. A mended file takes the place of a damaged one."
            onChosen={(chosen) => upload.resume(chosen)}
          />
        </>
      )}
    </Dialog>
  );
}
