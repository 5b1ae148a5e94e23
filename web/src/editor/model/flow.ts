/** Which way a line runs, and so where its words stand. The server's `flow.rs` has the same rules. */
import type { Annotation } from "./annotation";
import type { Box } from "./geometry";
import { characters, hasUnspaced, isRightToLeft, type Span } from "./text";

export type Flow = "rightward" | "leftward" | "downward";

const graphemes = new Intl.Segmenter();

/** As someone has set it, or else by the first letter. */
export function directionOf({ direction, text }: Annotation): "ltr" | "rtl" {
  return direction ?? (isRightToLeft(text) ? "rtl" : "ltr");
}

/** A box much taller than wide is a column, unless it holds so little that its letters may just be tall. */
export function flowOf(line: Annotation): Flow {
  const { box, text } = line;
  if (
    Math.floor(box.h / 3) > Math.floor(box.w / 2) &&
    characters(text) >= (hasUnspaced(text) ? 2 : 4)
  )
    return "downward";
  return directionOf(line) === "rtl" ? "leftward" : "rightward";
}

/** Where a box starts and ends along the line, in page coordinates. */
export function extent(flow: Flow, { x, y, w, h }: Box): Span {
  return flow === "downward"
    ? { start: y, end: y + h }
    : { start: x, end: x + w };
}

/** Whether a reader of the line comes to `later` before `earlier`. */
export function opposes(flow: Flow, earlier: Box, later: Box): boolean {
  return flow === "rightward"
    ? later.x + later.w <= earlier.x
    : flow === "leftward" && earlier.x + earlier.w <= later.x;
}

/** The part of `box` in this extent, at least a pixel long. */
export function slice(flow: Flow, box: Box, part: Span): Box {
  const whole = extent(flow, box);
  const start = Math.max(Math.min(part.start, whole.end - 1), whole.start);
  const length = Math.max(Math.min(part.end, whole.end) - start, 1);
  return flow === "downward"
    ? { ...box, y: start, h: length }
    : { ...box, x: start, w: length };
}

/** The embedding level at each offset, by the rules of the bidirectional algorithm for letters, digits and the rest. */
function levelsOf(text: string, base: 0 | 1): number[] {
  const outer = base ? "right" : "left";
  let letter = outer;
  const kinds = Array.from(text).flatMap((character) => {
    let kind = "neutral";
    if (/\p{L}/u.test(character))
      kind = letter = isRightToLeft(character) ? "right" : "left";
    else if (/\p{Nd}/u.test(character))
      kind = letter === "left" ? "left" : "number";
    return Array<string>(character.length).fill(kind);
  });
  const sides = (all: string[]): string[] => {
    let side = outer;
    return all.map(
      (kind) =>
        (side = kind === "neutral" ? side : kind === "left" ? kind : "right"),
    );
  };
  const [before, after] = [sides(kinds), sides(kinds.toReversed()).reverse()];
  return kinds.map((kind, at) => {
    if (kind === "number") return 2;
    const side = before[at] === after[at] ? before[at] : outer;
    return side === "right" ? 1 : 2 * base;
  });
}

/** The positions of `levels` from left to right. */
function visualOrder(levels: readonly number[]): number[] {
  const order = [...levels.keys()];
  for (const level of [2, 1])
    for (let start = 0, end = 0; start < order.length; start = ++end) {
      while ((levels[order[end] ?? -1] ?? 0) >= level) end++;
      order.splice(start, end - start, ...order.slice(start, end).reverse());
    }
  return order;
}

/** Shares `room` among the words at `spans` of `text` and the spaces between them, by their lengths. */
export function divide(
  flow: Flow,
  room: Box,
  text: string,
  spans: readonly Span[],
): Box[] {
  const from = spans[0]?.start ?? 0;
  const pieces = spans.flatMap((span, at) => {
    const next = spans[at + 1];
    return next ? [span, { start: span.end, end: next.start }] : [span];
  });
  // A run of words in the other direction, such as a Latin name in Arabic, keeps its own order.
  const levels =
    flow === "downward"
      ? []
      : levelsOf(
          text.slice(from, spans.at(-1)?.end),
          flow === "leftward" ? 1 : 0,
        );
  const order = visualOrder(
    pieces.map(({ start }) => levels[start - from] ?? 0),
  );
  const lengths = pieces.map(
    ({ start, end }) => [...graphemes.segment(text.slice(start, end))].length,
  );
  const total = Math.max(
    lengths.reduce((sum, length) => sum + length, 0),
    1,
  );
  const { start, end } = extent(flow, room);
  const at = (passed: number): number =>
    start + Math.floor((passed * (end - start)) / total);
  const boxes = spans.map(() => room);
  let passed = 0;
  for (const piece of order) {
    const next = passed + (lengths[piece] ?? 0);
    if (piece % 2 === 0)
      boxes[piece / 2] = slice(flow, room, {
        start: at(passed),
        end: at(next),
      });
    passed = next;
  }
  return boxes;
}
