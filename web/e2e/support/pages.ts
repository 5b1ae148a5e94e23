/** Scans of our own making, drawn by the browser. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "@playwright/test";
import type { Upload } from "./scribe";

export const LETTER = [
  "The ferry left the harbour at seven",
  "with forty sheep and the morning post",
  "Rain came over the hills before noon",
  "and the road beyond the mill was closed",
];

export const SIZE = { width: 1200, height: 800 };

const drawn = new Map<string, Buffer>();

/** Plain black print that Tesseract reads without a fault. */
export async function printedPage(
  browser: Browser,
  lines = LETTER,
  name = "letter.png",
): Promise<Upload> {
  const text = lines.join("\n");
  if (!drawn.has(text)) {
    const page = await browser.newPage({ viewport: SIZE });
    await page.setContent(
      `<body style="margin: 90px 100px; font: 42px/84px 'DejaVu Serif', serif; white-space: pre; background: white">`,
    );
    await page.evaluate(
      (content) => (document.body.textContent = content),
      text,
    );
    drawn.set(text, await page.screenshot());
    await page.close();
  }
  return { name, buffer: drawn.get(text)! };
}

/** The same, with its text in an hOCR file, for tests that need no model. */
export async function typedPage(
  browser: Browser,
  lines = LETTER,
  name = "letter.png",
): Promise<Upload> {
  const spans = lines.map(
    (text, at) =>
      `<span class="ocr_line" title="bbox 100 ${108 + 84 * at} ${100 + 22 * text.length} ${158 + 84 * at}">${text}</span>`,
  );
  return {
    ...(await printedPage(browser, lines, name)),
    ocr: `<html><body><div class="ocr_page" title="bbox 0 0 ${SIZE.width} ${SIZE.height}">${spans.join("")}</div></body></html>`,
  };
}

/** Files with bytes of their own, for tests that do not read them. */
export async function numberedPages(
  browser: Browser,
  ...names: string[]
): Promise<Upload[]> {
  const { buffer } = await printedPage(browser);
  // A PNG's reader stops at its end mark.
  return names.map((name) => ({
    name,
    buffer: Buffer.concat([buffer, Buffer.from(name)]),
  }));
}

/** A PDF with a text layer, and a small page for each of `texts`. */
export async function printedPdf(
  browser: Browser,
  name: string,
  texts: string[],
): Promise<Upload> {
  const page = await browser.newPage();
  await page.setContent(
    `<style>p { margin: 0; padding: 40px; font: 16px 'DejaVu Serif', serif } p + p { break-before: page }</style>`,
  );
  await page.evaluate(
    (all) =>
      document.body.append(
        ...all.map((textContent) =>
          Object.assign(document.createElement("p"), { textContent }),
        ),
      ),
    texts,
  );
  const buffer = await page.pdf({ width: "5in", height: "3in" });
  await page.close();
  return { name, buffer };
}

function vips(
  { buffer }: Upload,
  operation: string,
  name: string,
  ...rest: string[]
): Upload {
  const folder = mkdtempSync(join(tmpdir(), "scribe-scan-"));
  writeFileSync(join(folder, "source.png"), buffer);
  execFileSync("vips", [operation, "source.png", `${name}[strip]`, ...rest], {
    cwd: folder,
  });
  const converted = readFileSync(join(folder, name));
  rmSync(folder, { recursive: true });
  return { name, buffer: converted };
}

export function upsideDown(page: Upload): Upload {
  return vips(page, "rot", "turned.png", "d180");
}

/** It needs a quarter turn to the right. */
export function onItsSide(page: Upload): Upload {
  return vips(page, "rot", "sideways.png", "d270");
}

export function asTiff(page: Upload): Upload {
  return vips(page, "copy", "letter.tif");
}

/** As a camera held sideways stores it: the pixels lie on their side, and Exif orientation 6 stands them up. */
export function asRotatedJpeg(page: Upload): Upload {
  const { name, buffer } = vips(page, "rot", "letter.jpg", "d270");
  const exif = Buffer.from(
    "ffe10022" +
      "457869660000" +
      "4d4d002a00000008" +
      "0001" +
      "011200030000000100060000" +
      "00000000",
    "hex",
  );
  return {
    name,
    buffer: Buffer.concat([buffer.subarray(0, 2), exif, buffer.subarray(2)]),
  };
}
