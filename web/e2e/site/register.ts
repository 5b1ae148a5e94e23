/** A small archive for a stranger to visit. */
import { randomUUID } from "node:crypto";
import type { Browser } from "@playwright/test";
import {
  printedPage,
  type Scribe,
  SIZE,
  type Stored,
  type Uploaded,
} from "../support";

export const MARKUP = `<script>alert("x")</script>`;

const LINES = [
  "The ferry left the harbour at seven",
  "recd forty fifty sheep",
  MARKUP,
  "שלום עולם",
  "Alma",
  "1851",
];
const MARKS = [
  { type: "abbreviation", start: 0, end: 4, value: "received" },
  { type: "deleted", start: 5, end: 10 },
];

function hocr(): string {
  const line = (at: number, box: string) =>
    `<span class="ocr_line" title="bbox ${box}">${LINES[at].replaceAll("<", "&lt;")}</span>`;
  const text = [0, 1, 2, 3].map((at) =>
    line(at, `100 ${105 + at * 84} 900 ${160 + at * 84}`),
  );
  return `<html><head><meta name="ocr-system" content="tesseract 5"/></head><body>
    <div class="ocr_page" title="bbox 0 0 ${SIZE.width} ${SIZE.height}">
    <div class="ocr_carea" title="bbox 100 100 900 420">${text.join("")}</div>
    <div class="ocr_carea" title="bbox 100 500 900 600">${line(4, "120 520 400 580")}${line(5, "520 520 800 580")}</div>
    </div></body></html>`;
}

/** Gives the second line marks, and makes a table of the last two. */
function edit(json: string): string {
  const page = JSON.parse(json);
  const items: (Stored & { marks?: object; table?: object })[] = page.items;
  items.find((it) => it.body?.[0]?.value === LINES[1])!.marks = MARKS;
  items.findLast((it) => it.textGranularity === "block")!.table = {
    rows: [500, 600].map((y) => [100, y, 900, y]),
    columns: [100, 500, 900].map((x) => [x, 500, x, 600]),
    names: [MARKUP, "Born"],
  };
  return JSON.stringify(page);
}

/** Publishes one page in the collection Letters, with markup wherever a person can type. */
export async function publishRegister(
  scribe: Scribe,
  browser: Browser,
): Promise<Uploaded> {
  const page = await scribe.call("ImageProcessingService/ProcessHOCR", {
    hocr: hocr(),
    imageData: (await printedPage(browser)).buffer.toString("base64"),
    idempotencyKey: randomUUID(),
  });
  await scribe.rewrite(page, edit);
  await scribe.call("ProjectService/DescribeItem", {
    itemId: page.itemId,
    title: `Log ${MARKUP}`,
    collection: "Letters",
    record: { language: "en", fields: [{ label: "Creator", value: MARKUP }] },
  });
  await scribe.call("ProjectService/PublishPages", {
    selection: { collection: "Letters" },
  });
  return page;
}
