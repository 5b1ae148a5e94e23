/** Carries boxes along when a page is turned, or gets an image of another size. The server's `reframe.rs` has the same rules. */
import { withCellPoint, withGrid } from "./amending";
import type { Annotation, Canvas } from "./annotation";
import {
  around,
  type Box,
  clamp,
  corners,
  fitted,
  least,
  type Point,
  sameBox,
  wholeCanvas,
} from "./geometry";
import { mappedGrid } from "./grid";
import { byKey, cached, type Entries, type Entry, type Snapshot } from "./page";
import { withShape } from "./target";

export function sameFrame(
  one: Omit<Canvas, "id" | "pageId">,
  other: Omit<Canvas, "id" | "pageId">,
): boolean {
  return (
    one.width === other.width &&
    one.height === other.height &&
    one.quarterTurns === other.quarterTurns
  );
}

/** Whether so many boxes differ that the frame may have changed. */
export function mayBeReframed(before: Entries, after: Entries): boolean {
  const shared = before.filter(({ key }) => byKey(after).has(key));
  const moved = shared.filter(
    ({ key, box }) => !sameBox(box, byKey(after).get(key)?.box),
  );
  return 4 * moved.length >= shared.length;
}

function carrier(
  from: Canvas,
  to: Canvas,
  quarters: number,
): (point: Point) => Point {
  return (point) => {
    let { width, height } = from;
    let [x, y] = [clamp(point.x, 0, width), clamp(point.y, 0, height)];
    for (let turn = 0; turn < quarters; turn++)
      [x, y, width, height] = [height - y, x, height, width];
    return {
      x: Math.round((x * to.width) / width),
      y: Math.round((y * to.height) / height),
    };
  };
}

/**
 * The function that takes an entry from the frame `from` to that of `page`. A new file can change the count of turns
 * without turning the boxes, so the turn is the one that best takes the `known` entries to where they now are.
 */
export function reframing(
  from: Canvas,
  known: Entries,
  page: Snapshot,
): (entry: Entry) => Entry {
  const { canvas } = page;
  const carriedBox = (box: Box, carry: (point: Point) => Point): Box =>
    fitted(around(corners(box).map(carry)), wholeCanvas(canvas));
  const counted = canvas.quarterTurns - from.quarterTurns + 4;
  const carriers = [0, 1, 2, 3].map((more) =>
    carrier(from, canvas, (counted + more) % 4),
  );
  const misses = (carry: (point: Point) => Point): number =>
    known.filter(
      ({ key, box }) =>
        !sameBox(carriedBox(box, carry), byKey(page.entries).get(key)?.box),
    ).length;
  const carry = least(carriers, misses) ?? carrier(from, canvas, 0);
  const moved = <T extends Annotation>(annotation: T): T =>
    annotation.granularity
      ? withShape(
          annotation,
          {
            box: carriedBox(annotation.box, carry),
            outline: annotation.outline?.map(carry),
            baseline: annotation.baseline?.map(carry),
          },
          canvas,
        )
      : annotation;
  return cached((entry: Entry) => ({
    ...withCellPoint(
      withGrid(moved(entry), entry.grid && mappedGrid(entry.grid, carry)),
      entry.cellPoint && carry(entry.cellPoint),
    ),
    words: entry.words.map(moved),
  }));
}
