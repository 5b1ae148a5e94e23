import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { FileKind } from "../gen/scribe/v1/item_pb";
import { digestOf, keyOf } from "./digest";
import { type Chosen, folderOf, fromDrop } from "./files";
import { isLitter, kindOf } from "./kinds";
import { ocrText } from "./ocrText";
import { planOf } from "./plan";

const holding = (path: string, content: BlobPart): Chosen => ({
  path,
  file: new File([content], path),
});
const chosen = (...paths: string[]) =>
  paths.map((path) => ({ ...holding(path, "x"), folder: folderOf(path) }));

test("a file is known by its contents, and litter by its name", async () => {
  const files = [
    holding("1.XML", Buffer.from("\ufeff<!-- <b> --><pc:PcGts>", "utf16le")),
    holding("2.xml", "<?xml version='1.0'?><mods/>"),
    holding("P1.xml", "<m:mets/>"),
    holding("bare", Buffer.from("89504e470d0a1a0a", "hex")),
  ];
  expect(await Promise.all(files.map(kindOf))).toEqual([
    FileKind.PAGE,
    FileKind.UNSPECIFIED,
    FileKind.METS,
    FileKind.IMAGE,
  ]);
  expect(
    chosen("a/.DS_Store", "a/@eaDir/1.jpg", "__MACOSX/a/1.jpg", "a/1.jpg").map(
      isLitter,
    ),
  ).toEqual([true, true, true, false]);
});

test("each folder of images and each document makes an item, in the collection of the folders above", () => {
  const selection = {
    pages: chosen(
      "Box/cover.jpg",
      "Box/Vol. 2/1.jpg",
      "Box/Vol. 2/2.jpg",
      "loose 1.5.jpg",
    ),
    documents: chosen("Box/Vol. 2/index.PDF", "map.png"),
  };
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
    (await kindOf(holding("a.tif", new Uint8Array(bytes)))) ===
    FileKind.DOCUMENT;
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
  const plan = planOf({ pages, documents: [] }, { collection: "" });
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
