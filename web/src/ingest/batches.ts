/** Batches on the server, whose record is the only truth about what has arrived. */
import { Code } from "@connectrpc/connect";
import { api } from "../api/clients";
import { unless } from "../api/errors";
import {
  type Item,
  type UploadBatch,
  type UploadBatchFile,
  UploadBatchFileStatus as FileStatus,
  UploadBatchStatus as Status,
} from "../gen/scribe/v1/item_pb";

export const isOpen = (batch: UploadBatch): boolean =>
  batch.status === Status.IN_PROGRESS;
export const hasArrived = (file: UploadBatchFile): boolean =>
  file.status === FileStatus.COMPLETED;
export const isWhole = (batch: UploadBatch): boolean =>
  batch.status === Status.COMPLETED && batch.files.every(hasArrived);

/** Names one declared file of one batch. */
export const slotOf = (
  { id }: UploadBatch,
  { sequence }: UploadBatchFile,
): string => `${id}/${sequence}`;

/** `undefined` for an unused id, as it is once the item has been deleted. */
export async function readBatch(
  batchId: string,
): Promise<{ batch: UploadBatch; item: Item } | undefined> {
  const { batch, item } =
    (await api.items
      .getUploadBatch({ batchId })
      .catch(unless(Code.NotFound))) ?? {};
  return batch && item && { batch, item };
}

export async function readBatches(ids: string[]): Promise<UploadBatch[]> {
  const found: UploadBatch[] = [];
  for (const id of ids) {
    const read = await readBatch(id);
    if (read) found.push(read.batch);
  }
  return found;
}

/** With `keepJobs`, only the missing files are given up. A document with missing parts has nothing to keep. */
export async function endBatch(
  { id: batchId, isDocument }: UploadBatch,
  keepJobs: boolean,
): Promise<void> {
  const end =
    keepJobs && !isDocument
      ? api.items.closeUploadBatch
      : api.items.cancelUploadBatch;
  // Its last file may complete it first.
  await end({ batchId })
    .catch(unless(Code.FailedPrecondition))
    .catch(unless(Code.NotFound));
}

/** Deletes the item that was made for an ended batch, if nothing came of it. The `create` role may not. */
export async function deleteIfEmpty({ id }: UploadBatch): Promise<void> {
  const { batch, item } = (await readBatch(id)) ?? {};
  const isEmpty =
    item &&
    !item.images.length &&
    !item.progress?.splitting &&
    !item.openBatchIds.length;
  if (isEmpty && item.createdAt === batch?.createdAt)
    await api.items
      .deleteItem({ itemId: item.id })
      .catch(unless(Code.PermissionDenied));
}
