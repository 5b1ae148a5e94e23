import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { digestOf, keyOf } from "./digest";
import { type Chosen, fromDrop } from "./files";
import { kindOf } from "./kinds";
import { ocrText } from "./ocrText";
import { planOf } from "./plan";
import { select } from "./selection";

const holding = (path: string, content: BlobPart): Chosen => ({
  path,
  file: new File([content], path),
});
const chosen = (...paths: string[]): Chosen[] =>
  paths.map((path) => ({ path, file: new File(["x"], path) }));

test("pages come in natural order, folder by folder", async () => {
  const ordered = [
    "box/1.jpg",
    "box/1-verso.jpg",
    "box/002.TIF",
    "box/10.jpg",
    "box/v2/9.png",
    "box/v2/11.png",
    "box/v10/1.png",
    "box/été/1.png",
  ];
  const { pages } = await select(chosen(...ordered.toReversed()));
  expect(pages.map(({ path }) => path)).toEqual(ordered);
});

test("each image gets the OCR file that the command gives it, litter is dropped, and the rest is named", async () => {
  const { pages, skipped } = await select([
    ...chosen(
      "a/.DS_Store",
      "a/@eaDir/1.jpg",
      "__MACOSX/a/1.jpg",
      "a/notes.txt",
      "a/5.bmp",
    ),
    ...chosen("a/1.TIF", "a/1.hocr", "a/2.jpg", "a/2.jpg.alto.xml", "a/3.jpg"),
    holding(
      "a/page/1.XML",
      Buffer.from("\ufeff<!-- <b> --><pc:PcGts>", "utf16le"),
    ),
    holding("a/3.xml", "<?xml version='1.0'?><mods/>"),
    holding("a/4.jpg", ""),
    holding("a/bare", Buffer.from("89504e470d0a1a0a", "hex")),
  ]);
  expect(pages.map(({ path, ocr }) => [path, ocr?.name])).toEqual([
    ["a/1.TIF", "a/1.hocr"],
    ["a/2.jpg", "a/2.jpg.alto.xml"],
    ["a/3.jpg", undefined],
    ["a/bare", undefined],
  ]);
  expect(skipped.map(({ path, reason }) => `${path}: ${reason}`)).toEqual([
    "a/4.jpg: empty",
    "a/5.bmp: an image format that Scribe cannot read",
    "a/page/1.XML: 1.hocr is used instead",
    "a/3.xml: neither a scan nor the text of one",
    "a/notes.txt: neither a scan nor the text of one",
  ]);
});

test("each folder of images and each document makes an item, in the collection of the folders above", async () => {
  const master = Object.defineProperty(new File(["x"], "map.png"), "size", {
    value: 100 * 2 ** 20 + 1,
  });
  const selection = await select([
    ...chosen(
      "Box/cover.jpg",
      "Box/Vol. 2/1.jpg",
      "Box/Vol. 2/2.jpg",
      "Box/Vol. 2/index.PDF",
      "loose 1.5.jpg",
    ),
    { path: "map.png", file: master },
  ]);
  const shown = (asOne: boolean) =>
    planOf(selection, { collection: "Papers" }, asOne).map(
      ({ collection, name, folder, pages }) => [
        collection,
        name,
        folder,
        pages.length,
      ],
    );
  expect(shown(false)).toEqual([
    ["Papers", "Box", "Papers/Box", 1],
    ["Papers/Box", "Vol. 2", "Papers/Box/Vol. 2", 2],
    ["Papers", "loose 1.5", "", 1],
    ["Papers/Box/Vol. 2", "index", "", 0],
    ["Papers", "map", "", 0],
  ]);
  expect(shown(true)[0]).toEqual(["Papers", "Box", "", 4]);
});

test("a TIFF is a document if it has a second page, which a smaller copy is not", async () => {
  const directory = (width: number, next: number): Buffer => {
    const bytes = Buffer.from(
      "0001" + "010000030000000100000000" + "00000000",
      "hex",
    );
    bytes.writeUInt16BE(width, 10);
    bytes.writeUInt32BE(next, 14);
    return bytes;
  };
  const tiff = (...widths: number[]): Buffer =>
    Buffer.concat([
      Buffer.from("4d4d002a00000008", "hex"),
      ...widths.map((width, at) =>
        directory(width, at + 1 < widths.length ? 26 + 18 * at : 0),
      ),
    ]);
  const isDocument = async (bytes: Buffer) =>
    (await kindOf(holding("a.tif", new Uint8Array(bytes)))) === "document";
  const files = [
    tiff(2000, 1900),
    tiff(2000, 200, 2000),
    tiff(2000),
    tiff(2000, 1000, 500),
    tiff(2000, 2000).subarray(0, 30),
  ];
  expect(await Promise.all(files.map(isDocument))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});

test("more than 5,000 images make several items", () => {
  const pages = chosen(
    ...Array.from({ length: 5001 }, (_, at) => `Film/${at}.jpg`),
  );
  const plan = planOf(
    { pages, documents: [], skipped: [] },
    { collection: "" },
  );
  expect(plan.map((item) => [item.name, item.pages.length])).toEqual([
    ["Film, part 1", 5000],
    ["Film, part 2", 1],
  ]);
});

test("a file of several pieces gets its SHA-256", async () => {
  const content = Buffer.alloc(9 * 2 ** 20 + 1, "scribe");
  expect(await digestOf(new Blob([content]))).toBe(
    createHash("sha256").update(content).digest("hex"),
  );
});

test("a key follows the request's content", async () => {
  const [one, again, other] = await Promise.all(
    [1n, 1n, 2n].map((contextId) =>
      keyOf({ url: "https://a.test", contextId }),
    ),
  );
  expect([one === again, one === other]).toEqual([true, false]);
});

test("an OCR file is decoded as it declares, and never by guessing", () => {
  const xml = (encoding: string) =>
    `<?xml version="1.0" encoding="${encoding}"?><p>été</p>`;
  expect(ocrText(Buffer.from(xml("ISO-8859-1"), "latin1"))).toBe(xml("UTF-8"));
  expect(ocrText(Buffer.from(`\ufeff${xml("UTF-16")}`, "utf16le"))).toBe(
    xml("UTF-8"),
  );
  expect(() => ocrText(Buffer.from(xml("UTF-8"), "latin1"))).toThrow(
    "cannot be read as utf-8",
  );
});

test("a dropped file that the browser cannot read is named, and its folder is not taken without it", async () => {
  const good = {
    isFile: true,
    fullPath: "/Diary/1.png",
    file: (found) => found(new File(["x"], "1.png")),
  };
  const bad = {
    isFile: true,
    fullPath: "/Diary/2.png",
    file: (_, failed) =>
      failed(new DOMException("A URI was malformed", "EncodingError")),
  };
  const rounds = [[good, bad], []];
  const folder = {
    fullPath: "/Diary",
    createReader: () => ({ readEntries: (found) => found(rounds.shift()) }),
  };
  await expect(
    fromDrop({ items: [{ webkitGetAsEntry: () => folder }] }),
  ).rejects.toThrow("could not read Diary/2.png");
});
