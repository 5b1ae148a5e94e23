import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { useStore } from "../state/Store";
import { Button, Notice } from "../theme";
import { isOpen, readBatches } from "./batches";
import { DocumentNotice } from "./DocumentDialog";
import { documentUploads } from "./DocumentUpload";
import { batchesOf, forgetPlan, keptPlans, ownerOf } from "./plan";
import { Upload, uploads } from "./Upload";
import { progressOf, UploadDialog } from "./UploadDialog";

async function interruptedUploads(owner: string): Promise<Upload[]> {
  const found: Upload[] = [];
  for (const plan of await keptPlans(owner)) {
    if (uploads.state.all.some((upload) => upload.plan?.key === plan.key))
      continue;
    const batches = await readBatches(plan);
    const partlyDeclared =
      batches.length > 0 && batches.length < batchesOf(plan).length;
    if (batches.some(isOpen) || partlyDeclared)
      found.push(Upload.interrupted(plan, batches));
    else await forgetPlan(plan);
  }
  return found;
}

function UploadNotice({ upload }: { upload: Upload }): ReactNode {
  const state = useStore(upload, (all) => all);
  const stopped = state.phase === "stopped";
  const open = (
    <Button onClick={() => showDialog(<UploadDialog upload={upload} />)}>
      {stopped ? "Resume" : "Show"}
    </Button>
  );
  return (
    state.phase !== "ended" && (
      <Notice
        tone={stopped ? "warning" : "info"}
        busy={!stopped}
        actions={open}
      >
        <strong>
          <bdi>{upload.destination.name}</bdi>
        </strong>
        {stopped ? " is unfinished. " : ": "}
        {progressOf(upload, state)}.
      </Notice>
    )
  );
}

/** This tab's uploads, and those that a reload or a crash cut short. With `itemId`, only that item's. */
export function Unfinished({ itemId }: { itemId?: string }): ReactNode {
  const owner = ownerOf(useMember());
  const running = useStore(uploads, ({ all }) => all);
  const documents = useStore(documentUploads, ({ all }) => all);
  const { data: interrupted = [] } = useQuery({
    queryKey: ["interrupted", owner],
    queryFn: () => interruptedUploads(owner),
    gcTime: 0,
  });
  const waiting = interrupted.filter(
    ({ plan }) => !running.some((upload) => upload.plan?.key === plan?.key),
  );
  const shown = [...running, ...waiting].filter(
    ({ destination, state }) =>
      !itemId || (state.batches[0]?.itemId ?? destination.itemId) === itemId,
  );
  return (
    <>
      {shown.map((upload, at) => (
        <UploadNotice key={at} upload={upload} />
      ))}
      {!itemId &&
        documents.map((upload, at) => (
          <DocumentNotice key={at} upload={upload} />
        ))}
    </>
  );
}
