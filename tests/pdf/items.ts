/** Making items on a real server, and getting their PDFs. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Scribe } from "../client/scribe";
import { call } from "../peers/library";

export interface Scan {
  image: Buffer;
  ocr: string;
}

export interface Item {
  id: string;
  pages: string[];
}

/** A grey picture, in the file that libvips makes for an ending such as `.tif[compression=lzw]`. */
export function picture(
  [width, height]: number[],
  ending: string,
  shade: (x: number, y: number) => number = () => 255,
): Buffer {
  const pixels = Buffer.alloc(width * height);
  for (let at = 0; at < pixels.length; at++)
    pixels[at] = shade(at % width, Math.floor(at / width));
  const input = Buffer.concat([
    Buffer.from(`P5 ${width} ${height} 255\n`),
    pixels,
  ]);
  return inFolder((cwd) => {
    execFileSync("vips", ["copy", "stdin", `scan${ending}`], { input, cwd });
    return readFileSync(join(cwd, `scan${ending.split("[")[0]}`));
  });
}

export function inFolder<T>(work: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "scribe-pdf-"));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function itemOf(
  scribe: Scribe,
  [first, ...rest]: Scan[],
): Promise<Item> {
  const file = ({ image }: Scan) => ({
    imageData: image.toString("base64"),
    filename: "donor's copy",
    idempotencyKey: randomUUID(),
  });
  const made = await call(scribe, "ImageProcessingService/ProcessHOCR", {
    ...file(first),
    hocr: first.ocr,
  });
  const itemId = made.itemId;
  for (const scan of rest) {
    const ocr = Buffer.from(scan.ocr).toString("base64");
    await call(scribe, "ProjectService/InsertPage", {
      ...file(scan),
      itemId,
      ocr,
    });
  }
  return itemById(scribe, itemId);
}

export async function itemById(scribe: Scribe, id: string): Promise<Item> {
  const { item } = await call(scribe, "ItemService/GetItem", { itemId: id });
  return { id, pages: item.images.map((image: { id: string }) => image.id) };
}

export async function pdfOf(scribe: Scribe, item: Item): Promise<Buffer> {
  const { item: now } = await call(scribe, "ItemService/GetItem", {
    itemId: item.id,
  });
  const { downloadUrl } = await call(scribe, "ItemService/PrepareItemExport", {
    itemId: item.id,
    format: "ANNOTATION_EXPORT_FORMAT_PDF",
    expectedRevisions: now.images.map(
      ({ id, revision }: Record<string, string>) => ({
        itemImageId: id,
        revision,
      }),
    ),
  });
  const response = await fetch(new URL(downloadUrl, scribe.url), {
    headers: scribe.session,
  });
  assert.equal(response.status, 200);
  return Buffer.from(await response.arrayBuffer());
}
