import { Code } from "@connectrpc/connect";
import { api, SLOW_CALL } from "../api/clients";
import { describeError, hasCode, isUnreachable } from "../api/errors";
import { queryClient } from "../api/queries";
import { sendingItems } from "../api/sending";
import { inPlainWords } from "../api/wording";
import {
  type UploadBatch,
  UploadBatchFileStatus as FileStatus,
} from "../gen/scribe/v1/item_pb";
import { pause } from "../state/pause";
import { Store } from "../state/Store";
import { count } from "../theme/count";
import {
  deleteIfEmpty,
  endBatch,
  hasArrived,
  isOpen,
  isWhole,
  slotOf,
} from "./batches";
import type { Awaited } from "./compare";
import { bytesOf } from "./digest";
import type { Chosen } from "./files";
import type { Planned } from "./plan";
import { isOverload, WAIT_MS, withRetries } from "./retry";
import { select } from "./selection";
import { type Reading, sizeOf } from "./sources";
import { type ItemFacts, type Options, Transfer } from "./Transfer";

export interface Missing {
  filename: string;
  /** Absent for a file that has not been tried. */
  reason?: string;
}

export interface UploadState {
  phase: "reading" | "sending" | "stopped" | "ending" | "ended";
  /** Of the bytes to read or to send. */
  doneBytes: number;
  totalBytes: number;
  /** Of the files. A document is one, whatever its parts. */
  arrived: number;
  total: number;
  /** Why it stopped, if the cause lies in no one file. */
  error?: unknown;
  missing: Missing[];
  cancelled?: boolean;
}

const AT_ONCE = 2;
const REFUSALS = [
  Code.InvalidArgument,
  Code.FailedPrecondition,
  Code.ResourceExhausted,
];

/** The uploads of this tab. They go on while their dialog is closed, and while the person corrects a page. */
export const uploads = new Store<{ all: Upload[] }>({ all: [] });

addEventListener(
  "beforeunload",
  (event) =>
    uploads.state.all.some((upload) => upload.isWorking) &&
    event.preventDefault(),
);
addEventListener("online", () =>
  uploads.state.all.forEach(
    (upload) => isUnreachable(upload.state.error) && upload.resume(),
  ),
);

/** Takes images and documents from the person's disk into items: the one place that retries, resumes and cancels. */
export class Upload extends Store<UploadState> {
  readonly transfer: Transfer;
  private readonly undeclared: Planned[];
  /** By slot. */
  private readonly refusals = new Map<string, string>();
  private stop = new AbortController();
  private working = Promise.resolve();

  private constructor(
    readonly name: string,
    readonly plan: Planned[],
    readonly options: Options,
  ) {
    const total = plan.reduce((sum, { pages }) => sum + (pages.length || 1), 0);
    super({
      phase: "stopped",
      doneBytes: 0,
      totalBytes: 0,
      arrived: 0,
      total,
      missing: [],
    });
    this.transfer = new Transfer(options);
    this.undeclared = [...plan];
  }

  static start(plan: Planned[], options: Options): Upload {
    const upload = new Upload(nameOf(plan), plan, options);
    upload.resume();
    return upload;
  }

  /** What another visit, browser or command left unfinished. It waits for its files. */
  static async interrupted(items: ItemFacts[]): Promise<Upload> {
    const options = { contextId: 0n };
    const upload = new Upload(nameOf(items), [], options);
    for (const item of items) await upload.transfer.adopt(item);
    options.contextId = upload.transfer.batches[0]?.contextId ?? 0n;
    upload.count();
    // A document may lack only its last step.
    if (!upload.transfer.awaited.length) upload.resume();
    return upload;
  }

  get isWorking(): boolean {
    return this.state.phase === "reading" || this.state.phase === "sending";
  }

  /** Whether there is anything to try without the files being chosen again. */
  get canTryAgain(): boolean {
    const { awaited, sources } = this.transfer;
    return (
      !!this.state.error ||
      awaited.some(({ batch, file }) => sources.has(slotOf(batch, file)))
    );
  }

  /** Goes on, with those of `offered` that are missing. */
  resume(offered: Chosen[] = []): void {
    if (this.state.phase !== "stopped") return;
    const { signal } = (this.stop = new AbortController());
    this.refusals.clear();
    this.set({ phase: "reading", doneBytes: 0, error: undefined });
    uploads.set({ all: [...new Set([...uploads.state.all, this])] });
    this.working = this.run(offered, signal).catch(
      (error: unknown) =>
        void (signal.aborted || this.set({ phase: "stopped", error })),
    );
  }

  /** Also stops the jobs of the pages that have arrived. */
  cancel(): Promise<void> {
    return this.end(false);
  }

  /** Gives up the missing files alone. */
  keepArrived(): Promise<void> {
    return this.end(true);
  }

  /** Once its outcome has been seen. */
  forget(): void {
    uploads.set({ all: uploads.state.all.filter((upload) => upload !== this) });
  }

  private async end(keepJobs: boolean): Promise<void> {
    const { transfer } = this;
    this.stop.abort();
    this.set({ phase: "ending", error: undefined });
    try {
      // A declaration that is on its way must be there before it can be ended.
      await this.working;
      const open = transfer.batches.filter(isOpen);
      for (const batch of open) await endBatch(batch, keepJobs);
      await transfer.refresh();
      await transfer.arrange();
      for (const batch of open) await deleteIfEmpty(batch);
      this.count();
      this.finish(!keepJobs);
    } catch (error) {
      this.set({ phase: "stopped", error });
    }
  }

  private finish(isGivenUp: boolean): void {
    const { arrived, total } = this.state;
    this.set({
      phase: "ended",
      cancelled: isGivenUp && (arrived < total || this.undeclared.length > 0),
    });
    void queryClient.invalidateQueries();
    // Choosing the files of a stopped upload again makes a second one with the same batches.
    const ids = new Set(this.transfer.batches.map(({ id }) => id));
    for (const other of uploads.state.all)
      if (
        other.state.phase === "stopped" &&
        other.transfer.batches.length &&
        other.transfer.batches.every(({ id }) => ids.has(id))
      )
        other.forget();
    if (!this.transfer.notes.size) this.forget();
  }

  /** Every item is declared before any file is sent, so that whatever cuts the upload short leaves a record of all of it. */
  private async run(offered: Chosen[], signal: AbortSignal): Promise<void> {
    const { transfer, undeclared } = this;
    const files = undeclared.flatMap(
      ({ pages, document }) => document ?? pages.map(({ file }) => file),
    );
    this.set({
      totalBytes: sizeOf([...files, ...offered.map(({ file }) => file)]),
    });
    const reading: Reading = {
      signal,
      onRead: ({ length }) =>
        this.set({ doneBytes: this.state.doneBytes + length }),
    };
    await transfer.refresh();
    if (offered.length) await transfer.supply(await select(offered), reading);
    for (; undeclared[0]; undeclared.shift())
      await transfer.declare(undeclared[0], reading);
    signal.throwIfAborted();
    void queryClient.invalidateQueries();
    await this.sendAll(signal);
    await transfer.arrange();
    signal.throwIfAborted();
    this.count();
    if (transfer.batches.some(isOpen)) this.set({ phase: "stopped" });
    else this.finish(true);
  }

  private count(): void {
    const { batches, awaited, items, replacedFiles } = this.transfer;
    const images = batches.flatMap(({ isDocument, files }) =>
      isDocument ? [] : files,
    );
    const documents = batches.filter(({ isDocument }) => isDocument);
    const missing = new Map<string, Missing>();
    for (const { batch, file } of awaited) {
      const key = batch.isDocument ? batch.id : slotOf(batch, file);
      const folder =
        items.size > 1 && !batch.isDocument
          ? `${items.get(batch.itemId)?.name}/`
          : "";
      const reason =
        this.refusals.get(slotOf(batch, file)) ??
        (file.errorMessage && describeError(file.errorMessage));
      missing.set(key, {
        filename: folder + file.filename,
        reason: reason || missing.get(key)?.reason,
      });
    }
    const files = batches.flatMap((batch) => batch.files);
    this.set({
      missing: [...missing.values()],
      arrived:
        images.filter(hasArrived).length + documents.filter(isWhole).length,
      total: images.length + documents.length - replacedFiles,
      doneBytes: sizeOf(files.filter(hasArrived)),
      totalBytes: sizeOf(files),
    });
  }

  /** In passes over the server's record, until nothing is left that this tab could do or should wait for. */
  private async sendAll(signal: AbortSignal): Promise<void> {
    const { transfer } = this;
    for (;;) {
      this.count();
      const isBusy = ({ file }: Awaited) =>
        file.status === FileStatus.PROCESSING;
      const queue = transfer.awaited.filter(
        (it) => !isBusy(it) && this.canSend(it),
      );
      const received = transfer.batches.filter(
        (it) => isOpen(it) && it.isDocument && it.files.every(hasArrived),
      );
      if (!queue.length && !received.length && !transfer.awaited.some(isBusy))
        return;
      this.set({ phase: "sending" });
      if (!queue.length && !received.length) await pause(WAIT_MS, signal);
      for (const batch of received) await this.closeDocument(batch, signal);
      const sendNext = async (): Promise<void> => {
        try {
          for (let next = queue.shift(); next; next = queue.shift())
            await this.send(next, signal);
        } finally {
          queue.length = 0;
        }
      };
      const outcomes = await Promise.allSettled(
        Array.from({ length: AT_ONCE }, sendNext),
      );
      const failure = outcomes.find((outcome) => outcome.status === "rejected");
      if (failure) throw failure.reason;
      await withRetries(() => transfer.refresh(), signal);
      signal.throwIfAborted();
    }
  }

  private canSend({ batch, file }: Awaited): boolean {
    const slot = slotOf(batch, file);
    return (
      this.transfer.sources.has(slot) &&
      !this.refusals.has(slot) &&
      file.attemptCount < file.maxAttempts
    );
  }

  /** A fault in this one file is noted. Any other that outlasts the retries is thrown, since the next file would meet it too. */
  private async send(
    { batch, file }: Awaited,
    signal: AbortSignal,
  ): Promise<void> {
    const slot = slotOf(batch, file);
    const source = this.transfer.sources.get(slot);
    const read = [source?.content, source?.ocr].map((it) => it && bytesOf(it));
    const [imageData, ocr] = await Promise.all(read).catch(() => []);
    if (!imageData)
      return void this.refusals.set(
        slot,
        "The file was moved or changed after it was chosen. Choose it again.",
      );
    let sent = 0;
    const onSent = (share: number): void => {
      this.set({
        doneBytes: this.state.doneBytes + (share - sent) * imageData.length,
      });
      sent = share;
    };
    const request = {
      batchId: batch.id,
      sequence: file.sequence,
      imageData,
      ocr,
      label: source?.label,
      brief: true,
    };
    try {
      const { warnings } = await withRetries(
        () => sendingItems(onSent).uploadItemImage(request, { signal }),
        signal,
      );
      for (const warning of warnings)
        this.transfer.notes.add(
          `${source?.ocr?.name ?? file.filename}: ${inPlainWords(warning)}`,
        );
      if (!batch.isDocument) this.set({ arrived: this.state.arrived + 1 });
    } catch (error) {
      // Another request has the file. The next pass shows how that went.
      if (hasCode(error, Code.AlreadyExists)) return pause(WAIT_MS, signal);
      if (isOverload(error) || !REFUSALS.some((code) => hasCode(error, code)))
        throw error;
      const sentWith = source?.ocr
        ? ` It was sent with ${source.ocr.name}.`
        : "";
      this.refusals.set(slot, describeError(error) + sentWith);
    }
  }

  /** Has the server join a document's parts. One that it cannot read can never succeed, and is given up. */
  private async closeDocument(
    batch: UploadBatch,
    signal: AbortSignal,
  ): Promise<void> {
    try {
      await withRetries(
        () =>
          api.items.closeUploadBatch(
            { batchId: batch.id },
            { ...SLOW_CALL, signal },
          ),
        signal,
      );
    } catch (error) {
      // An earlier request is still at it, or a part has been lost. The next pass shows which.
      if (
        hasCode(error, Code.AlreadyExists) ||
        hasCode(error, Code.FailedPrecondition)
      )
        return pause(WAIT_MS, signal);
      if (!hasCode(error, Code.InvalidArgument)) throw error;
      await endBatch(batch, false);
      await deleteIfEmpty(batch);
      this.transfer.items.delete(batch.itemId);
      this.transfer.batches = this.transfer.batches.filter(
        ({ id }) => id !== batch.id,
      );
      this.transfer.notes.add(
        `${batch.files[0]?.filename} was not added. ${describeError(error)}`,
      );
    }
  }
}

function nameOf(items: { name: string }[]): string {
  return items.length === 1 && items[0]
    ? items[0].name
    : count(items.length, "item");
}
