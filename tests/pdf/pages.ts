/** Pages whose text is hard to get out of a PDF, as OCR files. */
import type { Reader } from "./readers";

/** In pixels, both ways. */
export const SIDE = 2480;
const HEIGHT = 50;

export type Box = [left: number, top: number, right: number, bottom: number];

export interface Page {
  name: string;
  lines: string[];
  ocr: string;
  /** Those that the file gives a box. */
  words: { text: string; box: Box }[];
  /** Readers that have every word whole, but cannot be brought to keep their order. */
  unordered?: Reader[];
}

interface Setting {
  /** Anticlockwise. */
  degrees?: number;
  gap?: number;
  height?: number;
  letter?: number;
  pitch?: number;
  isRightToLeft?: boolean;
  /** Without boxes for the words, in a format that tells the direction in its own way. */
  linesIn?: "hOCR" | "ALTO" | "PAGE" | "PAGE with baselines";
  unordered?: Reader[];
}

/** A bar in a line parts two boxes that have no space between them. */
function page(name: string, marked: string[], setting: Setting = {}): Page {
  const {
    degrees = 0,
    gap = 20,
    height = HEIGHT,
    letter = 22,
    pitch = 80,
    linesIn,
  } = setting;
  const [cos, sin] = [Math.cos, Math.sin].map((of) =>
    of((degrees * Math.PI) / 180),
  );
  const point = (along: number, down: number) =>
    [along * cos + down * sin, down * cos - along * sin].map((it) =>
      Math.round(SIDE / 2 + it),
    );
  const box = (start: number, end: number, top: number): Box => {
    const corners = [start, end].flatMap((along) => [
      point(along, top),
      point(along, top + height),
    ]);
    const [xs, ys] = [0, 1].map((axis) => corners.map((it) => it[axis]));
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  };
  const side = setting.isRightToLeft ? -1 : 1;
  const rows = marked.map((line, row) => {
    const [start, top] = [-600 * side, row * pitch];
    let end = start;
    const words = [...line.matchAll(/([^ |]+)( ?)/g)].map(
      ([, text, space], at) => {
        const from = end + (at ? gap * side : 0);
        end = from + [...text].length * letter * side;
        return { text, space, box: box(from, end, top) };
      },
    );
    const baseline = [start, end].map((along) =>
      point(along, top + 0.8 * height),
    );
    return {
      text: line.replaceAll("|", ""),
      words,
      baseline,
      box: box(start, end, top),
    };
  });

  const hocr = rows.map(({ text, words, box }) => {
    const spans = words.map(
      (word) =>
        `<span class="ocrx_word" title="bbox ${word.box.join(" ")}">${word.text}</span>${word.space}`,
    );
    const title = `bbox ${box.join(" ")}${linesIn ? `; textangle ${degrees}` : ""}`;
    return `<span class="ocr_line" xml:space="preserve" title="${title}">${linesIn ? text : spans.join("")}</span>`;
  });
  const alto = rows.map(
    ({ text, box: [left, top, right, bottom] }) =>
      `<TextLine HPOS="${left}" VPOS="${top}" WIDTH="${right - left}" HEIGHT="${bottom - top}"><String CONTENT="${text}"/></TextLine>`,
  );
  const hasBaselines = linesIn === "PAGE with baselines";
  const pageXml = rows.map(
    ({ text, baseline, box: [left, top, right, bottom] }) =>
      `<TextLine><Coords points="${left},${top} ${right},${top} ${right},${bottom} ${left},${bottom}"/>
       ${hasBaselines ? `<Baseline points="${baseline.join(" ")}"/>` : ""}<TextEquiv><Unicode>${text}</Unicode></TextEquiv></TextLine>`,
  );
  const files = {
    hOCR: `<div class="ocr_page" title="bbox 0 0 ${SIDE} ${SIDE}">${hocr.join("")}</div>`,
    ALTO: `<alto><Layout><Page WIDTH="${SIDE}" HEIGHT="${SIDE}"><PrintSpace>
      <TextBlock ROTATION="${degrees}">${alto.join("")}</TextBlock></PrintSpace></Page></Layout></alto>`,
    PAGE: `<PcGts><Page imageWidth="${SIDE}" imageHeight="${SIDE}">
      <TextRegion orientation="${hasBaselines ? 0 : degrees}">${pageXml.join("")}</TextRegion></Page></PcGts>`,
  };
  return {
    name,
    lines: rows.map(({ text }) => text),
    ocr: files[
      linesIn === "PAGE with baselines" ? "PAGE" : (linesIn ?? "hOCR")
    ],
    words: rows.flatMap(({ words }) => words),
    unordered: setting.unordered,
  };
}

function withBoxesOfLines(page: Page): Page {
  const box = /bbox [\d ]+/g;
  const lines = page.ocr.split(/(?=<span class="ocr_line")/);
  const ocr = lines.map((line) =>
    line.replace(box, line.match(box)?.[0] ?? ""),
  );
  return { ...page, ocr: ocr.join("") };
}

const PROSE = [
  "A ferry (the last) left at noon with 9 sacks",
  "of rye, all still damp, and I wrote to Mr B",
  "that no more will follow till the ice is gone.",
];
const CHINESE = ["渡|船|中|午|離|開|了。", "河|上|還|有|冰。"];
const ARABIC = ["غادرت السفينة عند الظهر", "وفيها تسعة أكياس"];
const HEBREW = ["המעבורת יצאה בצהריים", "ובה תשעה שקים"];

export const PAGES: Page[] = [
  page("prose", PROSE),
  page("boxes that touch", PROSE, { gap: 0 }),
  page("boxes that overlap", PROSE, { gap: -8 }),
  page("tall boxes that reach into the next line", PROSE, { height: 190 }),
  page("words and lines of one character", ["Sacks in shed 4", "a b c", "5"], {
    gap: 8,
  }),
  withBoxesOfLines(page("words that each have their line's box", PROSE)),
  page("Chinese", CHINESE, { gap: 4 }),
  page("Chinese without word boxes", CHINESE, { gap: 0, linesIn: "hOCR" }),
  page("wide Chinese", CHINESE, { gap: 0, letter: 170, pitch: 60 }),
  page("wide letters", ["Sacks in 4", "of rye B", "5"], {
    letter: 170,
    pitch: 60,
    gap: 50,
  }),
  page("Chinese upside down", CHINESE, { gap: 0, degrees: 180 }),
  page("ligatures and rare characters", [
    "ﬁne oﬃce ſtill 𐌲𐌿𐌸 𠮷田",
    "हिन्दी भाषा ἦν e\u0301te\u0301 Ko\u0364nig",
  ]),
  page("Arabic", ARABIC, { isRightToLeft: true }),
  page("Hebrew with wide gaps", HEBREW, { isRightToLeft: true, gap: 45 }),
  page("sloping Hebrew", HEBREW, { isRightToLeft: true, degrees: 3 }),
  page("Hebrew without word boxes", HEBREW, {
    isRightToLeft: true,
    linesIn: "PAGE",
  }),
  ...[1, -1, 3, -3, 90, 92, 180, 178, 270].map((degrees) =>
    page(`prose at ${degrees}°`, PROSE, { degrees }),
  ),
  ...[6, -4.5, -6, 20].map((degrees) =>
    page(`prose at ${degrees}°`, PROSE, { degrees, unordered: ["Poppler"] }),
  ),
  ...(["hOCR", "ALTO", "PAGE", "PAGE with baselines"] as const).flatMap(
    (linesIn) =>
      [90, 180].map((degrees) =>
        page(`lines at ${degrees}° in ${linesIn}`, PROSE, { degrees, linesIn }),
      ),
  ),
  page("sloping baselines", PROSE, {
    degrees: 3,
    linesIn: "PAGE with baselines",
  }),
  page("a note down the margin", ["sent on by the carrier"], {
    degrees: 270,
    linesIn: "PAGE with baselines",
  }),
];
