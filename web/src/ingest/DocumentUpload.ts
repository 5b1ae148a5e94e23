import { type DocumentOptions, putDocument } from "../api/documents";
import { isUnreachable } from "../api/errors";
import { queryClient } from "../api/queries";
import { Store } from "../state/Store";
import { digestOf, keyOf } from "./digest";

export interface DocumentState {
  /** While `checking`, the server has every byte and makes the item whatever the browser does. */
  phase: "reading" | "sending" | "checking" | "stopped" | "ended";
  /** Of the bytes to read or to send, from 0 to 1. */
  share: number;
  error?: unknown;
  /** Absent at the end of one that was cancelled. */
  itemId?: string;
}

/** Those of this tab. They go on while their dialog is closed, and while the person corrects a page. */
export const documentUploads = new Store<{ all: DocumentUpload[] }>({
  all: [],
});

addEventListener(
  "beforeunload",
  (event) =>
    documentUploads.state.all.some(({ state }) => state.phase !== "stopped") &&
    event.preventDefault(),
);
addEventListener("online", () =>
  documentUploads.state.all.forEach(
    (upload) => isUnreachable(upload.state.error) && upload.resume(),
  ),
);

/** Takes one document from the person's disk to the server, in one request. */
export class DocumentUpload extends Store<DocumentState> {
  private readonly stop = new AbortController();
  private key?: string;

  private constructor(
    readonly file: File,
    readonly options: DocumentOptions,
  ) {
    super({ phase: "stopped", share: 0 });
  }

  static start(file: File, options: DocumentOptions): DocumentUpload {
    const upload = new DocumentUpload(file, options);
    documentUploads.set({ all: [...documentUploads.state.all, upload] });
    upload.resume();
    return upload;
  }

  /** From the first byte. The key stays, so a request whose answer was lost makes no second item. */
  resume(): void {
    if (this.state.phase !== "stopped") return;
    const { signal } = this.stop;
    this.set({ phase: "reading", share: 0, error: undefined });
    this.send(signal).then(
      (itemId) => this.end(itemId),
      (error: unknown) =>
        signal.aborted || this.set({ phase: "stopped", error }),
    );
  }

  cancel(): void {
    this.stop.abort();
    this.end();
  }

  private async send(signal: AbortSignal): Promise<string> {
    const { file, options } = this;
    this.key ??= await keyOf({
      ...options,
      file: await digestOf(file, signal, (bytes) =>
        this.set({ share: this.state.share + bytes / file.size }),
      ),
    });
    signal.throwIfAborted();
    this.set({ phase: "sending", share: 0 });
    return putDocument(
      this.key,
      file,
      options,
      signal,
      (share) =>
        signal.aborted ||
        this.set({ phase: share < 1 ? "sending" : "checking", share }),
    );
  }

  private end(itemId?: string): void {
    this.set({ phase: "ended", itemId });
    documentUploads.set({
      all: documentUploads.state.all.filter((upload) => upload !== this),
    });
    void queryClient.invalidateQueries();
  }
}
