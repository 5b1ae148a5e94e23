/** A plan's batches on the server, whose record is the only truth about what has arrived. */
import { Code } from "@connectrpc/connect";
import { api } from "../api/clients";
import { hasCode } from "../api/errors";
import {
  type UploadBatch,
  type UploadBatchFile,
  UploadBatchFileStatus as FileStatus,
  UploadBatchStatus as Status,
} from "../gen/scribe/v1/item_pb";
import { batchesOf, keepPlan, type Plan } from "./plan";

export const isOpen = (batch: UploadBatch): boolean =>
  batch.status === Status.IN_PROGRESS;
export const hasArrived = (file: UploadBatchFile): boolean =>
  file.status === FileStatus.COMPLETED;
export const arrivedIn = (batches: UploadBatch[]): UploadBatchFile[] =>
  batches.flatMap(({ files }) => files.filter(hasArrived));

/** The batches that the server knows. None, if the item has been deleted. */
export async function readBatches(plan: Plan): Promise<UploadBatch[]> {
  const found: UploadBatch[] = [];
  try {
    for (const { batchId } of batchesOf(plan))
      found.push(
        ...[(await api.items.getUploadBatch({ batchId })).batch ?? []].flat(),
      );
  } catch (error) {
    if (!hasCode(error, Code.NotFound)) throw error;
  }
  return found;
}

/** The first round that was not given up. It may be unused, under way, or complete. */
export async function liveRound(plan: Plan): Promise<Plan> {
  const givenUp = (await readBatches(plan)).some(
    (batch) => !isOpen(batch) && !batch.files.every(hasArrived),
  );
  return givenUp ? liveRound({ ...plan, round: plan.round + 1 }) : plan;
}

/** Declares every batch, all on one item. Safe to repeat. */
export async function declare(plan: Plan): Promise<UploadBatch[]> {
  await keepPlan(plan);
  const batches: UploadBatch[] = [];
  for (const part of batchesOf(plan)) {
    const { batch } = await api.items.startUploadBatch({
      ...part,
      name: plan.name,
      contextId: plan.contextId,
      itemId: batches[0]?.itemId ?? plan.itemId,
    });
    if (batch) batches.push(batch);
  }
  return batches;
}

/** Ends the open batches, and answers them as they ended. An item that was made for them and stayed empty goes too. */
export async function endBatches(
  plan: Plan,
  how: "cancelUploadBatch" | "closeUploadBatch",
): Promise<UploadBatch[]> {
  // The last file may complete a batch first, and the `create` role may not delete.
  const unless = (code: Code) => (error: unknown) =>
    hasCode(error, code) || Promise.reject(error);
  for (const { id } of (await readBatches(plan)).filter(isOpen))
    await api.items[how]({ batchId: id }).catch(
      unless(Code.FailedPrecondition),
    );
  const batches = await readBatches(plan);
  const itemId = batches[0]?.itemId;
  if (
    itemId &&
    !plan.itemId &&
    !(await api.items.getItem({ itemId })).item?.images.length
  )
    await api.items.deleteItem({ itemId }).catch(unless(Code.PermissionDenied));
  return batches;
}
