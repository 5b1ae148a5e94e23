import { describe, expect, test } from "vitest";
import { withBox, withKind, withText } from "./amending";
import { readAnnotation } from "./annotation";
import {
  removed,
  reshaped,
  withLine,
  withRegion,
  withWord,
  withWordText,
} from "./edits";
import { shifted } from "./shifting";
import { nextMatch, patternOf, replacedAll } from "./find";
import { annotation, CANVAS, line, retyped, snapshot, texts } from "./fixtures";
import { fitted, moved, resized, turnedBack, wholeCanvas } from "./geometry";
import { readPage, writePage } from "./page";
import { asOneLine, carriedOffset, wordSpans } from "./words";

const { canvas } = snapshot(1);
const BOX = { x: 10, y: 20, w: 100, h: 40 };

describe("the page's JSON", () => {
  test("an edit keeps unknown properties, the order of keys and the spelling of numbers", () => {
    const json = (text: string) =>
      String.raw`{"id":"p","9":1.50,"items":[{"id":"p/items/a","x":{"big":12345678901234567890123,"e":1E+400,"z":-0.0,"s":"\\\"}],\u00e9\\"},"2":[],` +
      `"__proto__":{"a":1},"textGranularity":"line","body":[{"value":"${text}","n":0.10}],"target":"c#xywh=1,2,3,4"},{"id":"p/items/b","motivation":"commenting","target":"c"}],"after":[{}]}`;
    const page = readPage(json("old"), 1n, CANVAS);
    expect(writePage(page, retyped(page.entries, "a", "new"))).toBe(
      json("new"),
    );
  });

  test.each([
    ["c#xywh=10,20,100,40"],
    [
      {
        source: { id: "c" },
        selector: {
          type: "Choice",
          items: [{ value: "xywh=pixel:10,20,100,40" }],
        },
      },
    ],
    [{ source: "c", selector: { value: "xywh=percent:1,1,10,2" } }],
    [
      {
        source: "c",
        selector: {
          type: "SvgSelector",
          value: '<svg><polygon points="10,20 110,20 110,60"/></svg>',
        },
      },
    ],
  ])("the target %j is read and moved", (target) => {
    const read = readAnnotation(
      JSON.stringify({ id: "a", bodyValue: "x", target }),
      CANVAS,
    );
    const next = { x: 30, y: 50, w: 200, h: 20 };
    expect(read.box).toEqual(BOX);
    expect(
      readAnnotation(withText(withBox(read, next), "y").json, CANVAS),
    ).toMatchObject({ box: next, text: "y" });
  });

  test.each([
    { bodyValue: "x" },
    { body: { value: "x" } },
    { body: [{ value: "x" }] },
  ])("a region with %j takes a type", (body) => {
    const region = withKind(
      readAnnotation(JSON.stringify({ id: "r", ...body }), CANVAS),
      "heading",
    );
    expect(readAnnotation(region.json, CANVAS)).toMatchObject({
      text: "x",
      kind: "heading",
    });
  });
});

describe("geometry", () => {
  const frame = wholeCanvas(CANVAS);

  test("a box stays whole and inside the Canvas", () => {
    expect(fitted({ x: -5.2, y: 1990.6, w: 20, h: 50 }, frame)).toEqual({
      x: 0,
      y: 1991,
      w: 15,
      h: 9,
    });
    expect(moved(BOX, { x: 5000, y: -50 }, frame)).toEqual({
      ...BOX,
      x: 900,
      y: 0,
    });
    expect(resized(BOX, { x: 1, y: 0 }, { x: -105, y: 9 }, frame)).toEqual({
      ...BOX,
      x: 5,
      w: 5,
    });
  });

  test("on a page turned clockwise, right on the screen is up on the page", () => {
    expect(turnedBack({ x: 1, y: 0 }, 90).y).toBeCloseTo(-1);
  });
});

describe("layout", () => {
  const page = snapshot(
    1,
    line("a", "one two six"),
    line("c", "three"),
  ).entries;

  test("words move with their line, and stay on their ink when it is resized", () => {
    const lefts = (box: typeof BOX) =>
      reshaped(page, { key: "a" }, box)[0]?.words.map((word) => word.box.x);
    expect(lefts({ x: 7, y: 0, w: 500, h: 40 })).toEqual([7, 107, 207]);
    expect(lefts({ x: 0, y: 0, w: 900, h: 40 })).toEqual([0, 100, 200]);
  });

  test("a drawn line goes where a reader would meet it", () => {
    expect(
      texts(withLine(page, { x: 0, y: 55, w: 400, h: 30 }, canvas)[0]),
    ).toEqual(["one two six", "", "three"]);
  });

  test("the line's text follows its words", () => {
    const first = page[0]!;
    expect(texts(removed(page, { key: "a", word: "a1" }))[0]).toBe("one six");
    expect(texts(shifted(page, { key: "a", word: "a0" }, 1))[0]).toBe(
      "two one six",
    );
    expect(withWordText(first, "a2", "ten").text).toBe("one two ten");
    expect(
      withWord(first, { x: 91, y: 0, w: 8, h: 40 }, "&", canvas).text,
    ).toBe("one & two six");
  });

  test("deleting a word keeps what was typed since the last save", () => {
    expect(
      texts(
        removed(retyped(page, "a", "one two seven"), { key: "a", word: "a0" }),
      )[0],
    ).toBe("two seven");
  });

  test("a region takes the lines it covers, moves with them, and leaves them when deleted", () => {
    const other = snapshot(
      1,
      line("a", "one"),
      line("b", "two"),
      annotation("r", "block", "", BOX),
      line("c", "three", { parent: "r" }),
      line("d", "four", { parent: "r" }),
    );
    const [entries, region] = withRegion(
      other.entries,
      { x: 0, y: 0, w: 600, h: 95 },
      canvas,
    );
    expect(texts(shifted(entries, region, 1))).toEqual([
      "three",
      "four",
      "one",
      "two",
    ]);
    expect(removed(entries, region)).toEqual(other.entries);
  });
});

describe("text", () => {
  test("words are found in unspaced text, and around a word that was typed over", () => {
    const { entries } = snapshot(1, line("a", "東京 都 へ"));
    const starts = (text: string) =>
      wordSpans(retyped(entries, "a", text)[0]!).map(({ word, start }) => [
        word.key,
        start,
      ]);
    expect(starts("東京都へ")).toEqual([
      ["a0", 0],
      ["a1", 2],
      ["a2", 3],
    ]);
    expect(starts("東京 大阪府 へ")).toEqual([
      ["a0", 0],
      ["a2", 7],
    ]);
  });

  test("the caret keeps its place when a colleague changes the text around it", () => {
    expect([
      carriedOffset(5, "a big cat", "a very big cat"),
      carriedOffset(1, "a big cat", "a big dog"),
    ]).toEqual([10, 1]);
  });

  test("pasted breaks become spaces, and joiners stay", () => {
    expect(asOneLine("a\nb\0c\u200c\u{1d504}\ud800")).toBe(
      "a b c\u200c\u{1d504}\ufffd",
    );
  });

  test("search is literal, and finds an accent in either spelling", () => {
    const { entries } = snapshot(
      1,
      line("a", "Caf\u00e9 cafe\u0301 caf\u00e9s (x)"),
    );
    const replace = (text: string, wholeWord = false) =>
      texts(
        replacedAll(
          entries,
          patternOf({ text, wholeWord, matchCase: false })!,
          "$&",
        ),
      )[0];
    expect(replace("caf\u00e9", true)).toBe("$& $& caf\u00e9s (x)");
    expect(replace("(x)")).toMatch(/ \$&$/);
  });

  test("the next match is the first beyond the selection", () => {
    const { entries } = snapshot(1, line("a", "x x"), line("b", "x"));
    const matches = [
      { key: "a", start: 0, end: 1 },
      { key: "a", start: 2, end: 3 },
      { key: "b", start: 0, end: 1 },
    ];
    expect(matches.map((from) => nextMatch(matches, entries, from, 1))).toEqual(
      [matches[1], matches[2], undefined],
    );
    expect(
      matches.map((from) => nextMatch(matches, entries, from, -1)),
    ).toEqual([undefined, matches[0], matches[1]]);
  });
});
