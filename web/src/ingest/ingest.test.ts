import { createHash } from "node:crypto";
import { expect, test, vi } from "vitest";
import { digestOf, keyOf } from "./digest";
import { type Chosen, select, suggestedName } from "./files";
import { ocrText } from "./ocrText";
import { batchesOf, type Plan } from "./plan";

vi.mock("idb-keyval", () => ({ createStore: () => undefined }));

const chosen = (...paths: string[]): Chosen[] => paths.map((path) => ({ path, file: new File(["x"], path) }));

test("pages come in natural order, folder by folder", () => {
  const ordered = ["box/1.jpg", "box/1-verso.jpg", "box/2.TIF", "box/10.jpg", "box/été/1.png", "box/v2/9.png", "box/v2/11.png", "box/v10/1.png"];
  expect(select(chosen(...ordered.toReversed())).pages.map(({ path }) => path)).toEqual(ordered);
});

test("litter is dropped in silence, and other files are named with the reason", () => {
  const files = [...chosen("a/.DS_Store", "a/Thumbs.db", "__MACOSX/a/1.jpg", "a/._1.jpg", "a/notes.txt", "a/1.jpg"), { path: "a/2.jpg", file: new File([], "2.jpg") }];
  const { pages, skipped } = select(files);
  expect(pages.map(({ path }) => path)).toEqual(["a/1.jpg"]);
  expect(skipped).toEqual([{ path: "a/2.jpg", reason: "empty" }, { path: "a/notes.txt", reason: "not an image" }]);
});

test("a lone file is left for the server to judge, whatever its name", () => {
  expect(select(chosen("scan")).pages).toHaveLength(1);
});

test("an item is named after its folder, or its first file", () => {
  expect([suggestedName(chosen("Vol. 2/1.jpg")), suggestedName(chosen("Vol. 2.jpg"))]).toEqual(["Vol. 2", "Vol. 2"]);
});

test("more than 1,000 files make several batches, and each round has ids of its own", () => {
  const files = Array.from({ length: 2001 }, (_, at) => ({ filename: `${at}.jpg`, size: 1n, contentSha256: "" }));
  const plan: Plan = { owner: "", name: "", contextId: 0n, itemId: "", key: "f".repeat(64), round: 0, files };
  expect(batchesOf(plan).map((batch) => batch.files.length)).toEqual([1000, 1000, 1]);
  const ids = [plan, { ...plan, round: 1 }].flatMap(batchesOf).map(({ batchId }) => batchId);
  expect(new Set(ids.filter((id) => /^[\w-]{1,64}$/.test(id))).size).toBe(6);
});

test("a file of several pieces gets its SHA-256", async () => {
  const content = Buffer.alloc(9 * 2 ** 20 + 1, "scribe");
  expect(await digestOf(new Blob([content]))).toBe(createHash("sha256").update(content).digest("hex"));
});

test("a key follows the request's content", async () => {
  const [one, again, other] = await Promise.all([1n, 1n, 2n].map((contextId) => keyOf({ url: "https://a.test", contextId })));
  expect([one === again, one === other]).toEqual([true, false]);
});

test("an OCR file is decoded as it declares, and never by guessing", () => {
  const xml = (encoding: string) => `<?xml version="1.0" encoding="${encoding}"?><p>été</p>`;
  expect(ocrText(Buffer.from(xml("ISO-8859-1"), "latin1"))).toBe(xml("UTF-8"));
  expect(ocrText(Buffer.from(`\ufeff${xml("UTF-16")}`, "utf16le"))).toBe(xml("UTF-8"));
  expect(() => ocrText(Buffer.from(xml("UTF-8"), "latin1"))).toThrow("cannot be read as utf-8");
});
