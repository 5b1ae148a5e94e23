/** What each PDF reader makes of a file. */
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { init } from "@embedpdf/pdfium";
import { Document } from "mupdf";
import { getDocument } from "pdfjs-dist/legacy/build/pdf.mjs";

export type Reader = "Poppler" | "Poppler -raw" | "pdf.js" | "PDFium" | "MuPDF";

/** A character, and its box in points from the bottom left corner. */
export interface Glyph {
  text: string;
  left: number;
  right: number;
  bottom: number;
  top: number;
}

export const openInPdfJs = (pdf: Buffer) =>
  getDocument({ data: new Uint8Array(pdf), verbosity: 0 }).promise;

export const openInMuPdf = (pdf: Buffer) =>
  Document.openDocument(pdf, "application/pdf");

function poppler(pdf: Buffer, ...flags: string[]): string[] {
  const options = { input: pdf, encoding: "utf8" } as const;
  return execFileSync("pdftotext", [...flags, "-", "-"], options).split("\f");
}

async function pdfJs(pdf: Buffer): Promise<string[]> {
  const document = await openInPdfJs(pdf);
  const read = async (_: unknown, index: number) => {
    const page = await document.getPage(index + 1);
    const { items } = await page.getTextContent();
    return items
      .map((item) =>
        "str" in item ? item.str + (item.hasEOL ? "\n" : "") : "",
      )
      .join("");
  };
  return Promise.all(Array.from({ length: document.numPages }, read));
}

function muPdf(pdf: Buffer): string[] {
  const document = openInMuPdf(pdf);
  return Array.from({ length: document.countPages() }, (_, index) =>
    document.loadPage(index).toStructuredText("").asText(),
  );
}

export async function glyphsInPdfium(pdf: Buffer): Promise<Glyph[][]> {
  const wasm = createRequire(import.meta.url).resolve(
    "@embedpdf/pdfium/pdfium.wasm",
  );
  const api = await init({
    wasmBinary: new Uint8Array(await readFile(wasm)).buffer,
  });
  const { pdfium } = api;
  api.PDFiumExt_Init();
  const [file, box] = [pdf.length, 32].map(pdfium.wasmExports.malloc);
  pdf.forEach((byte, at) => pdfium.setValue(file + at, byte, "i8"));
  const document = api.FPDF_LoadMemDocument(file, pdf.length, "");
  return Array.from({ length: api.FPDF_GetPageCount(document) }, (_, index) => {
    const page = api.FPDFText_LoadPage(api.FPDF_LoadPage(document, index));
    return Array.from({ length: api.FPDFText_CountChars(page) }, (_, at) => {
      api.FPDFText_GetCharBox(page, at, box, box + 8, box + 16, box + 24);
      const [left, right, bottom, top] = [0, 8, 16, 24].map((offset) =>
        pdfium.getValue(box + offset, "double"),
      );
      const text = String.fromCodePoint(api.FPDFText_GetUnicode(page, at));
      return { text, left, right, bottom, top };
    });
  });
}

/** The text of each page. */
export async function readByAll(
  pdf: Buffer,
): Promise<Record<Reader, string[]>> {
  const glyphs = await glyphsInPdfium(pdf);
  return {
    Poppler: poppler(pdf),
    "Poppler -raw": poppler(pdf, "-raw"),
    "pdf.js": await pdfJs(pdf),
    PDFium: glyphs.map((page) => page.map(({ text }) => text).join("")),
    MuPDF: muPdf(pdf),
  };
}
