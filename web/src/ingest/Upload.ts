import { Code, ConnectError } from "@connectrpc/connect";
import { describeError, hasCode, isUnreachable } from "../api/errors";
import { queryClient } from "../api/queries";
import { sendingItems } from "../api/sending";
import {
  type UploadBatch,
  type UploadBatchFile,
  UploadBatchFileStatus as FileStatus,
} from "../gen/scribe/v1/item_pb";
import { Store } from "../state/Store";
import {
  arrivedIn,
  declare,
  endBatches,
  hasArrived,
  isOpen,
  liveRound,
  readBatches,
} from "./batches";
import { bytesOf, digestOf, keyOf } from "./digest";
import { type Destination, forgetPlan, type Plan } from "./plan";

export interface Missing {
  filename: string;
  /** Absent for a file that has not been tried. */
  reason?: string;
}

export interface UploadState {
  phase: "reading" | "sending" | "stopped" | "ending" | "ended";
  /** Of the bytes to read or to send, from 0 to 1. */
  share: number;
  arrived: number;
  /** As last read. */
  batches: UploadBatch[];
  /** Why it stopped, if the cause lies in no one file. */
  error?: unknown;
  missing: Missing[];
  cancelled?: boolean;
}

const AT_ONCE = 2;
const RETRIES = 4;
const WAIT_MS = 1000;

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
    (upload) => isUnreachable(upload.state.error) && upload.resume([]),
  ),
);

const sizeOf = (files: { size: number | bigint }[]): number =>
  files.reduce((sum, { size }) => sum + Number(size), 0);

async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}

/** Takes files from the person's disk into one item. */
export class Upload extends Store<UploadState> {
  /** By SHA-256. */
  private readonly files = new Map<string, File>();
  private readonly refusals = new Map<string, string>();
  private stop = new AbortController();
  private working = Promise.resolve();

  private constructor(
    readonly destination: Destination,
    private readonly chosen: File[],
    public plan?: Plan,
  ) {
    super({ phase: "stopped", share: 0, arrived: 0, batches: [], missing: [] });
  }

  /** `files` are in page order. */
  static start(destination: Destination, files: File[]): Upload {
    const upload = new Upload(destination, files);
    upload.resume([]);
    return upload;
  }

  /** One that an earlier visit left unfinished. It waits for its files. */
  static interrupted(plan: Plan, batches: UploadBatch[]): Upload {
    const upload = new Upload(plan, [], plan);
    upload.note(batches);
    return upload;
  }

  get total(): number {
    return this.plan?.files.length ?? this.chosen.length;
  }

  get isWorking(): boolean {
    return this.state.phase === "reading" || this.state.phase === "sending";
  }

  /** Whether a file is missing that this tab does not have. */
  get wantsFiles(): boolean {
    return this.state.batches.some(({ files }) =>
      files.some(
        (file) => !hasArrived(file) && !this.files.has(file.contentSha256),
      ),
    );
  }

  /** Goes on, with any of `files` that were declared, whatever they are called now. */
  resume(files: File[]): void {
    if (this.state.phase !== "stopped") return;
    const { signal } = (this.stop = new AbortController());
    this.refusals.clear();
    this.set({ phase: "reading", share: 0, error: undefined });
    uploads.set({ all: [...new Set([...uploads.state.all, this])] });
    this.working = this.run(files, signal).catch(
      (error: unknown) =>
        void (signal.aborted || this.set({ phase: "stopped", error })),
    );
  }

  /** Also stops the jobs of the pages that have arrived. */
  cancel(): Promise<void> {
    return this.end("cancelUploadBatch");
  }

  /** Gives up the missing files alone. */
  keepArrived(): Promise<void> {
    return this.end("closeUploadBatch");
  }

  private async end(
    how: "cancelUploadBatch" | "closeUploadBatch",
  ): Promise<void> {
    this.stop.abort();
    this.set({ phase: "ending", error: undefined });
    try {
      // A declaration that is on its way must be there before it can be ended.
      await this.working;
      if (this.plan) this.note(await endBatches(this.plan, how));
      await this.finish(
        how === "cancelUploadBatch" && this.state.arrived < this.total,
      );
    } catch (error) {
      this.set({ phase: "stopped", error });
    }
  }

  private async finish(cancelled: boolean): Promise<void> {
    if (this.plan) await forgetPlan(this.plan);
    this.set({ phase: "ended", cancelled });
    void queryClient.invalidateQueries();
    // Choosing the files of a stopped upload again makes a second one with the same plan.
    uploads.set({
      all: uploads.state.all.filter(
        (upload) =>
          upload !== this &&
          (!upload.plan || upload.plan.key !== this.plan?.key),
      ),
    });
  }

  private async run(offered: File[], signal: AbortSignal): Promise<void> {
    if (this.plan) {
      const sizes = new Set(
        this.state.batches.flatMap(({ files }) =>
          files
            .filter((file) => !hasArrived(file))
            .map(({ size }) => Number(size)),
        ),
      );
      await this.read(
        offered.filter(({ size }) => sizes.has(size)),
        signal,
      );
    } else {
      const files = await this.read(this.chosen, signal);
      const plan = await liveRound({
        ...this.destination,
        files,
        key: await keyOf({ ...this.destination, files }),
        round: 0,
      });
      signal.throwIfAborted();
      this.plan = plan;
    }
    this.note(await declare(this.plan));
    signal.throwIfAborted();
    void queryClient.invalidateQueries();
    await this.sendAll(this.plan, signal);
    if (this.state.batches.some(isOpen)) this.set({ phase: "stopped" });
    else await this.finish(this.state.arrived < this.total);
  }

  private async read(
    files: File[],
    signal: AbortSignal,
  ): Promise<Plan["files"]> {
    const declared: Plan["files"] = [];
    const total = sizeOf(files);
    for (const file of files) {
      const contentSha256 = await digestOf(file, signal, (bytes) =>
        this.set({ share: this.state.share + bytes / total }),
      );
      this.files.set(contentSha256, file);
      declared.push({
        filename: file.name,
        size: BigInt(file.size),
        contentSha256,
      });
    }
    return declared;
  }

  private note(batches: UploadBatch[]): void {
    const missing = batches
      .flatMap(({ files }) => files.filter((file) => !hasArrived(file)))
      .map(({ filename, contentSha256, errorMessage }) => ({
        filename,
        reason:
          this.refusals.get(contentSha256) ??
          (errorMessage ? describeError(errorMessage) : undefined),
      }));
    this.set({ batches, missing, arrived: arrivedIn(batches).length });
  }

  /** In passes over the server's record, until no file is left that this tab could send or should wait for. */
  private async sendAll(plan: Plan, signal: AbortSignal): Promise<void> {
    for (;;) {
      const { batches } = this.state;
      const wanted = batches
        .filter(isOpen)
        .flatMap(({ id, files }) =>
          files
            .filter((file) => !hasArrived(file))
            .map((file) => ({ id, file })),
        );
      const busy = wanted.filter(
        ({ file }) => file.status === FileStatus.PROCESSING,
      );
      const queue = wanted.filter(
        ({ file }) =>
          file.status !== FileStatus.PROCESSING && this.canSend(file),
      );
      if (!queue.length && !busy.length) return;
      this.set({
        phase: "sending",
        share: sizeOf(arrivedIn(batches)) / sizeOf(plan.files),
      });
      if (!queue.length) await pause(WAIT_MS, signal);
      const sendNext = async (): Promise<void> => {
        try {
          for (let next = queue.shift(); next; next = queue.shift())
            await this.send(next.id, next.file, sizeOf(plan.files), signal);
        } finally {
          queue.length = 0;
        }
      };
      const failure = (
        await Promise.allSettled(Array.from({ length: AT_ONCE }, sendNext))
      ).find((outcome) => outcome.status === "rejected");
      if (failure) throw failure.reason;
      this.note(await readBatches(plan));
      signal.throwIfAborted();
    }
  }

  private canSend({
    contentSha256,
    attemptCount,
    maxAttempts,
  }: UploadBatchFile): boolean {
    return (
      this.files.has(contentSha256) &&
      !this.refusals.has(contentSha256) &&
      attemptCount < maxAttempts
    );
  }

  /** A fault in this one file is noted. Any other that outlasts the retries is thrown, since the next file would meet it too. */
  private async send(
    batchId: string,
    { sequence, size, contentSha256 }: UploadBatchFile,
    totalBytes: number,
    signal: AbortSignal,
  ): Promise<void> {
    const file = this.files.get(contentSha256);
    const imageData = file && (await bytesOf(file).catch(() => undefined));
    if (!imageData) {
      this.files.delete(contentSha256);
      return void this.refusals.set(
        contentSha256,
        "The file was moved or changed after it was chosen.",
      );
    }
    let sent = 0;
    const onSent = (share: number): void => {
      this.set({
        share: this.state.share + ((share - sent) * Number(size)) / totalBytes,
      });
      sent = share;
    };
    for (let retry = 0; ; retry++) {
      try {
        await sendingItems(onSent).uploadItemImage(
          { batchId, sequence, imageData, brief: true },
          { signal },
        );
        return this.set({ arrived: this.state.arrived + 1 });
      } catch (error) {
        const { code, metadata } = ConnectError.from(error);
        // Another request has the file. The next pass shows how that went.
        if (code === Code.AlreadyExists) return pause(WAIT_MS, signal);
        const overloaded = metadata.has("Retry-After");
        if (
          !overloaded &&
          [
            Code.InvalidArgument,
            Code.FailedPrecondition,
            Code.ResourceExhausted,
          ].includes(code)
        ) {
          return void this.refusals.set(contentSha256, describeError(error));
        }
        if (
          retry === RETRIES ||
          !(overloaded || isUnreachable(error) || hasCode(error, Code.Internal))
        )
          throw error;
        await pause(
          Math.max(
            WAIT_MS * 2 ** retry,
            1000 * Number(metadata.get("Retry-After")) || 0,
          ),
          signal,
        );
      }
    }
  }
}
