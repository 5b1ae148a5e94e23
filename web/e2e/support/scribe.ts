import { createHash, randomUUID } from "node:crypto";
import { type APIRequestContext, expect } from "@playwright/test";

export interface Upload {
  name: string;
  buffer: Buffer;
  /** An OCR file, which takes the place of a job. */
  ocr?: string;
}

export interface Uploaded {
  itemId: string;
  itemImageId: string;
  jobId: string;
  /** The editor's deep link. */
  link: string;
}

export const PASSWORD = "a long enough password";

/** The API as one signed-in person sees it, in one workspace: for setting a scene and checking what was stored. */
export class Scribe {
  constructor(
    readonly request: APIRequestContext,
    readonly url: string,
    readonly workspaceId = "",
  ) {}

  async post(path: string, data: object = {}) {
    const headers = {
      origin: this.url,
      ...(this.workspaceId && { "X-Scribe-Workspace-ID": this.workspaceId }),
    };
    const response = await this.request.post(this.url + path, {
      data,
      headers,
    });
    const text = await response.text();
    if (!response.ok())
      throw new Error(`${path} answered ${response.status()}: ${text}`);
    return JSON.parse(text || "{}");
  }

  /** `method` is such as `ItemService/ListItems`. */
  call(method: string, request: object = {}) {
    return this.post(`/scribe.v1.${method}`, request);
  }

  async items(): Promise<{ id: string; name: string; imageCount?: string }[]> {
    return (await this.call("ItemService/ListItems")).items ?? [];
  }

  /** One item with a page for each file, read by Tesseract. */
  async upload(name: string, ...files: Upload[]): Promise<Uploaded[]> {
    const { contexts } = await this.call("ContextService/ListContexts", {
      systemOnly: true,
    });
    const contextId = contexts.find(
      (context: { name: string }) => context.name === "tesseract",
    ).id;
    const batchId = randomUUID();
    const declared = files.map((file) => ({
      filename: file.name,
      size: file.buffer.length,
      contentSha256: createHash("sha256").update(file.buffer).digest("hex"),
    }));
    await this.call("ItemService/StartUploadBatch", {
      batchId,
      name,
      contextId,
      files: declared,
    });
    const pages: Uploaded[] = [];
    for (const [at, { buffer, ocr }] of files.entries()) {
      const { image, transcriptionJobId } = await this.call(
        "ItemService/UploadItemImage",
        {
          batchId,
          sequence: at + 1,
          imageData: buffer.toString("base64"),
          ocr: ocr && Buffer.from(ocr).toString("base64"),
        },
      );
      const link = `/editor?itemImageId=${image.id}&workspace_id=${this.workspaceId}`;
      pages.push({
        itemId: image.itemId,
        itemImageId: image.id,
        jobId: transcriptionJobId,
        link,
      });
    }
    return pages;
  }

  async waitForJob(jobId: string): Promise<void> {
    const status = async () =>
      (await this.call("TranscriptionService/GetTranscriptionJob", { jobId }))
        .job.status;
    await expect
      .poll(status, { timeout: 90_000, intervals: [200] })
      .toBe("TRANSCRIPTION_JOB_STATUS_COMPLETED");
  }

  /** Uploads, and waits for the text. */
  async transcribe(name: string, ...files: Upload[]): Promise<Uploaded[]> {
    const pages = await this.upload(name, ...files);
    for (const { jobId } of pages) await this.waitForJob(jobId);
    return pages;
  }

  page({ itemImageId }: Uploaded) {
    return this.call("AnnotationService/GetAnnotationPage", { itemImageId });
  }

  /** `state` is such as `APPROVED`. */
  async mark(page: Uploaded, state: string, note?: string): Promise<void> {
    await this.call("ProjectService/SetPageState", {
      itemImageId: page.itemImageId,
      expectedRevision: (await this.page(page)).revision,
      state: `PAGE_STATE_${state}`,
      note,
    });
  }

  /** The stored annotations of one granularity. */
  async annotations(page: Uploaded, granularity = "line"): Promise<Stored[]> {
    return JSON.parse((await this.page(page)).annotationPageJson).items.filter(
      (item: Stored) => item.textGranularity === granularity,
    );
  }

  async texts(page: Uploaded, granularity = "line"): Promise<string[]> {
    return (await this.annotations(page, granularity)).map(
      ({ body }) => body[0].value,
    );
  }

  /** Saves what `change` makes of the page's JSON text. */
  async rewrite(
    page: Uploaded,
    change: (json: string) => string,
  ): Promise<void> {
    const { annotationPageJson, revision } = await this.page(page);
    await this.call("AnnotationService/SaveAnnotationPage", {
      itemImageId: page.itemImageId,
      expectedRevision: revision,
      annotationPageJson: change(annotationPageJson),
    });
  }
}

export interface Stored {
  id: string;
  textGranularity: string;
  body: { value: string }[];
  target: object;
  confidence?: number;
  writtenBy?: string;
  marks?: object[];
  privateNotes?: object[];
  table?: Record<string, unknown[]>;
}

export function boxOf({ target }: Stored): {
  x: number;
  y: number;
  w: number;
  h: number;
} {
  const [x, y, w, h] = /xywh=([\d,]+)/
    .exec(JSON.stringify(target))![1]
    .split(",")
    .map(Number);
  return { x, y, w, h };
}
