import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test, type TestContext } from "node:test";
import { ColorSpace, Matrix } from "mupdf";
import { skip } from "../client/inputs";
import { startScribe } from "../client/scribe";
import { call, listen } from "../peers/library";
import { inFolder, itemById, itemOf, pdfOf, picture } from "./items";
import { PAGES, SIDE } from "./pages";
import {
  glyphsInPdfium,
  openInMuPdf,
  openInPdfJs,
  readByAll,
  type Reader,
} from "./readers";

const SMALL = picture([248, 248], ".png");
const NO_TEXT = `<div class="ocr_page" title="bbox 0 0 9 9"/>`;
const served = new Map<string, string | Buffer>([["/scan.png", SMALL]]);
const library = await listen((request, response) =>
  response.end(served.get(request.url ?? "")),
);
const scribe = await startScribe(
  `fetch.allow_origins = ["${library.url}"]\njobs.concurrency = 0`,
);
after(library.stop);
after(scribe.stop);

/** Each file that a test has made. */
const exported: Buffer[] = [];
async function pdf(item: Parameters<typeof pdfOf>[1]): Promise<Buffer> {
  exported.push(await pdfOf(scribe, item));
  return exported[exported.length - 1];
}

/** Readers add marks of direction, part lines in their own ways, and get a ligature as its letters. */
const wordsOf = (text: string) =>
  text
    .replace(/[\u200f\u202a-\u202c]/g, "")
    .replace(/[ﬀ-ﬆ]/g, (ligature) => ligature.normalize("NFKC"))
    .split(/\s+/)
    .filter(Boolean);

async function assertRead(
  t: TestContext,
  file: Buffer,
  pages: { name: string; lines: string[]; unordered?: Reader[] }[],
) {
  const texts = Object.entries(await readByAll(file)) as [Reader, string[]][];
  for (const [index, { name, lines, unordered }] of pages.entries()) {
    await t.test(name, () => {
      const each = (text: (read: string[]) => string) =>
        texts.map(([reader, read]) => {
          const words = wordsOf(text(read));
          return `${reader}: ${(unordered?.includes(reader) ? words.sort() : words).join(" ")}`;
        });
      assert.deepEqual(
        each((read) => read[index]),
        each(() => lines.join("\n")),
      );
    });
  }
}

test("hard pages", async (t) => {
  const image = picture([SIDE / 2, SIDE / 2], ".png");
  const file = await pdf(
    await itemOf(
      scribe,
      PAGES.map(({ ocr }) => ({ image, ocr })),
    ),
  );

  await t.test("read alike in every reader", (t) => assertRead(t, file, PAGES));

  await t.test("have each word over its ink", async () => {
    const glyphs = await glyphsInPdfium(file);
    const pixels = SIDE / openInMuPdf(file).loadPage(0).getBounds()[2];
    for (const [index, { name, words }] of PAGES.entries()) {
      const inked = glyphs[index].filter(({ text }) => text.trim());
      for (const { text, box } of words) {
        const own = inked.splice(0, wordsOf(text).join("").length);
        const mean = (of: (glyph: (typeof own)[0]) => number) =>
          (own.reduce((sum, glyph) => sum + of(glyph), 0) / own.length / 2) *
          pixels;
        const [x, y] = [
          mean((it) => it.left + it.right),
          SIDE - mean((it) => it.bottom + it.top),
        ];
        assert.ok(
          box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3],
          `${name}: ${text} is at ${[x, y]}, outside ${box}`,
        );
      }
    }
  });
});

test("words that a person added stand apart", async (t) => {
  const [prose] = PAGES;
  const item = await itemOf(scribe, [
    { image: picture([SIDE, SIDE], ".png"), ocr: prose.ocr },
  ]);
  const itemImageId = item.pages[0];
  const page = await call(scribe, "AnnotationService/GetAnnotationPage", {
    itemImageId,
  });
  const correct = (text: string) =>
    text
      .replace("left at noon", "left Ely at about noon")
      .replace("is gone.", "is gone. Yours");
  await call(scribe, "AnnotationService/SaveAnnotationPage", {
    itemImageId,
    expectedRevision: page.revision,
    annotationPageJson: correct(page.annotationPageJson),
  });

  await assertRead(t, await pdf(item), [
    { name: "in every reader", lines: prose.lines.map(correct) },
  ]);
});

test("a scan keeps its size on paper and its bytes, however it is coded and turned", async () => {
  const dpi = (dots: number) => `xres=${dots / 25.4},yres=${dots / 25.4}`;
  const inked = (x: number, y: number) =>
    (x < 300 && y < 300) || (y % 90 < 30 && (x * x + y * 7) % 131 < 3)
      ? 0
      : 255;
  const scans = [
    picture(
      [2480, 3508],
      `.tif[compression=ccittfax4,bitdepth=1,${dpi(300)}]`,
      inked,
    ),
    picture([1240, 1754], ".png[bitdepth=1]", inked),
    picture([1240, 1754], ".jpg", inked),
    picture([1200, 1800], `.tif[compression=lzw,${dpi(600)}]`, inked),
  ];
  for (const [turns, image] of scans.entries()) {
    const item = await itemOf(scribe, [{ image, ocr: NO_TEXT }]);
    const itemImageId = item.pages[0];
    const { revision } = await call(
      scribe,
      "AnnotationService/GetAnnotationPage",
      { itemImageId },
    );
    if (turns)
      await call(scribe, "ProjectService/TurnPage", {
        itemImageId,
        expectedRevision: revision,
        quarterTurns: turns,
      });
    const file = await pdf(item);

    const page = openInMuPdf(file).loadPage(0);
    const paper = page.getBounds().slice(2).map(Math.round);
    assert.deepEqual(
      paper,
      [
        [595, 842],
        [595, 421],
        [421, 595],
        [216, 144],
      ][turns],
    );
    if (turns < 3)
      assert.ok(
        file.length <= (turns === 2 ? 1 : 2) * image.length + 20_000,
        `${file.length} bytes`,
      );
    const drawn = page.toPixmap(Matrix.identity, ColorSpace.DeviceGray, false);
    const [right, bottom] = paper.map((side) => side - 12);
    const corners = [
      [12, 12],
      [right, 12],
      [right, bottom],
      [12, bottom],
    ];
    const isDark = ([x, y]: number[]) =>
      drawn.getPixels()[y * drawn.getStride() + x] < 64;
    assert.deepEqual(
      corners.map(isDark),
      [0, 1, 2, 3].map((corner) => corner === turns),
    );
  }
});

test("a file has its title, language, page labels and bookmarks", async () => {
  const item = await itemOf(
    scribe,
    Array(2).fill({ image: SMALL, ocr: NO_TEXT }),
  );
  const title = "Fährbuch <1> & (2) 𠮷";
  await call(scribe, "ProjectService/DescribeItem", {
    itemId: item.id,
    title,
    record: { language: "ger" },
  });
  await call(scribe, "ProjectService/RelabelPage", {
    itemImageId: item.pages[1],
    label: "1 verso)",
  });

  const document = await openInPdfJs(await pdf(item));

  const { info, metadata } = await document.getMetadata();
  const { Title, Language } = info as Record<string, string>;
  assert.deepEqual(
    [Title, metadata.get("dc:title"), Language],
    [title, title, "de"],
  );
  assert.deepEqual(await document.getPageLabels(), ["1", "1 verso)"]);
  assert.deepEqual(
    (await document.getOutline()).map(({ title }) => title),
    ["1", "1 verso)"],
  );
});

test("an imported table of contents is the bookmarks, without what is withheld", async () => {
  const canvas = (number: number) => ({
    type: "Canvas",
    id: `${library.url}/canvas/${number}`,
  });
  const body = { type: "Image", id: `${library.url}/scan.png` };
  const painted = (number: number) => ({
    ...canvas(number),
    label: { none: [`f. ${number}`] },
    width: 248,
    height: 248,
    items: [
      {
        type: "AnnotationPage",
        items: [
          {
            type: "Annotation",
            motivation: "painting",
            target: canvas(number).id,
            body,
          },
        ],
      },
    ],
  });
  const range = (label: string, items: object[]) => ({
    type: "Range",
    id: `${library.url}/${label}`,
    label: { en: [label] },
    items,
  });
  const manifest = {
    type: "Manifest",
    id: `${library.url}/manifest`,
    label: { en: ["Ledger"] },
    items: [1, 2, 3].map(painted),
    structures: [
      range("Cover", [canvas(1)]),
      range("Accounts", [
        range("Debtors", [canvas(2)]),
        range("Tolls", [canvas(3)]),
      ]),
    ],
  };
  served.set("/manifest", JSON.stringify(manifest));
  const imported = await call(scribe, "ItemService/ImportManifest", {
    manifestUrl: manifest.id,
    idempotencyKey: randomUUID(),
  });
  const item = await itemById(scribe, imported.item.id);
  await call(scribe, "ProjectService/Withhold", {
    itemImageId: item.pages[1],
    reason: "Private",
  });

  const file = await pdf(item);

  assert.deepEqual(await (await openInPdfJs(file)).getPageLabels(), [
    "f. 1",
    "f. 3",
  ]);
  const outline = JSON.stringify(openInMuPdf(file).loadOutline(), [
    "title",
    "page",
    "down",
  ]);
  assert.deepEqual(JSON.parse(outline), [
    { title: "Cover", page: 0 },
    { title: "Accounts", page: 1, down: [{ title: "Tolls", page: 1 }] },
  ]);

  library.stop();
  assert.match(
    (await pdf(item)).toString("latin1"),
    /%Scribe-Missing-Scans: 1 3\n/,
  );
});

test("veraPDF accepts each of those files as PDF/A-2u", (t) => {
  const verdict = inFolder((cwd) => {
    const names = exported.map((_, index) => `${index}.pdf`);
    exported.forEach((file, index) =>
      writeFileSync(join(cwd, names[index]), file),
    );
    const flags = ["--flavour", "2u", "--format", "text", "--verbose"];
    return spawnSync("verapdf", [...flags, ...names], {
      cwd,
      encoding: "utf8",
    });
  });
  if (verdict.error) return skip(t, "verapdf is not on the PATH");
  assert.ok(exported.length > 0);
  assert.equal(
    verdict.stdout.match(/^PASS /gm)?.length,
    exported.length,
    verdict.stdout + verdict.stderr,
  );
});
