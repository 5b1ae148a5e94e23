import { createHash } from "node:crypto";
import { expect, test, vi } from "vitest";
import { digestOf, keyOf } from "./digest";
import {
  type Chosen,
  fromDrop,
  loneDocument,
  select,
  suggestedName,
} from "./files";
import { ocrText } from "./ocrText";
import { batchesOf, type Plan } from "./plan";

vi.mock("idb-keyval", () => ({ createStore: () => undefined }));

const chosen = (...paths: string[]): Chosen[] =>
  paths.map((path) => ({ path, file: new File(["x"], path) }));

test("pages come in natural order, folder by folder", () => {
  const ordered = [
    "box/1.jpg",
    "box/1-verso.jpg",
    "box/2.TIF",
    "box/10.jpg",
    "box/été/1.png",
    "box/v2/9.png",
    "box/v2/11.png",
    "box/v10/1.png",
  ];
  expect(
    select(chosen(...ordered.toReversed())).pages.map(({ path }) => path),
  ).toEqual(ordered);
});

test("litter is dropped in silence, and other files are named with the reason", () => {
  const files = [
    ...chosen(
      "a/.DS_Store",
      "a/Thumbs.db",
      "__MACOSX/a/1.jpg",
      "a/._1.jpg",
      "a/notes.txt",
      "a/1.jpg",
    ),
    { path: "a/2.jpg", file: new File([], "2.jpg") },
  ];
  const { pages, skipped } = select(files);
  expect(pages.map(({ path }) => path)).toEqual(["a/1.jpg"]);
  expect(skipped).toEqual([
    { path: "a/2.jpg", reason: "empty" },
    { path: "a/notes.txt", reason: "not an image" },
  ]);
});

test("a lone file is left for the server to judge, whatever its name", () => {
  expect(select(chosen("scan")).pages).toHaveLength(1);
});

test("a PDF, a ZIP or a very large image is a document when it comes alone, and is left out among scans", async () => {
  const master = Object.defineProperty(new File(["x"], "map.png"), "size", {
    value: 100 * 2 ** 20 + 1,
  });
  const choices = [
    chosen("a.PDF"),
    chosen("a/.DS_Store", "a/b.zip"),
    [{ path: master.name, file: master }],
    chosen("a.png"),
    chosen("a.pdf", "b.png"),
  ];
  expect(
    (await Promise.all(choices.map(loneDocument))).map((file) => file?.name),
  ).toEqual(["a.PDF", "a/b.zip", "map.png", undefined, undefined]);
  expect(select(chosen("a.pdf", "b.png")).skipped).toEqual([
    { path: "a.pdf", reason: "a document: add it as an item of its own" },
  ]);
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
    !!(await loneDocument([
      { path: "a.tif", file: new File([new Uint8Array(bytes)], "a.tif") },
    ]));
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

test("an item is named after its folder, or its first file", () => {
  expect([
    suggestedName(chosen("Vol. 2/1.jpg")),
    suggestedName(chosen("Vol. 2.jpg")),
  ]).toEqual(["Vol. 2", "Vol. 2"]);
});

test("more than 1,000 files make several batches, and each round has ids of its own", () => {
  const files = Array.from({ length: 2001 }, (_, at) => ({
    filename: `${at}.jpg`,
    size: 1n,
    contentSha256: "",
  }));
  const plan: Plan = {
    owner: "",
    name: "",
    contextId: 0n,
    itemId: "",
    key: "f".repeat(64),
    round: 0,
    files,
  };
  expect(batchesOf(plan).map((batch) => batch.files.length)).toEqual([
    1000, 1000, 1,
  ]);
  const ids = [plan, { ...plan, round: 1 }]
    .flatMap(batchesOf)
    .map(({ batchId }) => batchId);
  expect(new Set(ids.filter((id) => /^[\w-]{1,64}$/.test(id))).size).toBe(6);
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
