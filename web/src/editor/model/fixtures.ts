/** Small pages for the model's tests. */
import { withText } from "./amending";
import { changed } from "./edits";
import type { Box } from "./geometry";
import { type Entries, linesOf, readPage, type Snapshot } from "./page";

export const CANVAS = {
  id: "https://example.org/canvas",
  width: 1000,
  height: 2000,
  quarterTurns: 0,
};
const PAGE_ID = `${CANVAS.id}/annotations`;

export function annotation(
  key: string,
  granularity: string,
  value: string,
  { x, y, w, h }: Box,
  more: object = {},
): object {
  return {
    id: `${PAGE_ID}/items/${key}`,
    textGranularity: granularity,
    body: [{ type: "TextualBody", value }],
    target: {
      type: "SpecificResource",
      source: CANVAS.id,
      selector: { type: "FragmentSelector", value: `xywh=${x},${y},${w},${h}` },
    },
    ...more,
  };
}

/** A line and its words. Its key, a letter, gives its row: `a` is at the top. */
export function line(
  key: string,
  text: string,
  more: object = { writtenBy: "model" },
): object[] {
  const y = (key.charCodeAt(0) - 97) * 50;
  const words = text
    .split(" ")
    .filter(Boolean)
    .map((word, at) =>
      annotation(
        `${key}${at}`,
        "word",
        word,
        { x: at * 100, y, w: 90, h: 40 },
        { parent: key },
      ),
    );
  return [
    annotation(key, "line", text, { x: 0, y, w: 500, h: 40 }, more),
    ...words,
  ];
}

export function snapshot(
  revision: number,
  ...annotations: (object | object[])[]
): Snapshot {
  return readPage(
    JSON.stringify({ id: PAGE_ID, items: annotations.flat() }),
    BigInt(revision),
    CANVAS,
  );
}

export function texts(entries: Entries): string[] {
  return linesOf(entries).map(({ text }) => text);
}

export function retyped(entries: Entries, key: string, text: string): Entries {
  return changed(entries, key, (entry) => withText(entry, text));
}

/** Whole numbers below a bound, the same ones for the same seed. */
export function randomFrom(seed: number): (below: number) => number {
  let state = seed * 7919;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}
