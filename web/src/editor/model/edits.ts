/** What a person can do to a page without the server, each as a function from entries to entries. */
import {
  withBox,
  withCellPoint,
  withGrid,
  withDirection,
  withParent,
  withKind,
  withText,
} from "./amending";
import {
  type Annotation,
  type Canvas,
  type Key,
  newAnnotation,
} from "./annotation";
import {
  around,
  type Box,
  carried,
  centre,
  clamp,
  contains,
  corners,
  fitted,
  overlap,
  sameBox,
  shapeAt,
} from "./geometry";
import { isTable, tableOf, tablesOf, withMembers } from "./cells";
import { directionOf } from "./flow";
import { encloses, mappedGrid } from "./grid";
import { placedByPosition } from "./order";
import {
  byKey,
  type Entries,
  type Entry,
  isLine,
  isRegion,
  linesOf,
  regionsOf,
} from "./page";
import { withSplice, wordSpans } from "./words";

/** A line or region, or one word of a line. */
export interface Target {
  key: Key;
  word?: Key;
}

export type Direction = -1 | 1;

export const REGION_TYPES = [
  "text",
  "heading",
  "caption",
  "header",
  "footer",
  "page-number",
  "marginalia",
  "footnote",
  "table",
  "image",
  "unknown",
];

export function annotationAt(
  entries: Entries,
  { key, word }: Target,
): Annotation | undefined {
  const entry = byKey(entries).get(key);
  return word ? entry?.words.find((one) => one.key === word) : entry;
}

export function changed(
  entries: Entries,
  key: Key,
  change: (entry: Entry) => Entry,
): Entries {
  return entries.map((entry) => (entry.key === key ? change(entry) : entry));
}

function changedWord(
  line: Entry,
  key: Key,
  change: (word: Annotation) => Annotation,
): Entry {
  return {
    ...line,
    words: line.words.map((word) => (word.key === key ? change(word) : word)),
  };
}

/** A table's rulings stretch with it. A line's words move with it. When it is resized they stay on their ink, unless one would be cut off. */
export function reshaped(
  entries: Entries,
  { key, word }: Target,
  box: Box,
): Entries {
  const table = byKey(entries).get(key);
  if (isTable(table)) {
    const grid = mappedGrid(table.grid, (point) => {
      const { x, y } = carried(point, table.box, box);
      return {
        x: clamp(x, box.x, box.x + box.w),
        y: clamp(y, box.y, box.y + box.h),
      };
    });
    return withMembers(entries, withGrid(withBox(table, box), grid));
  }
  return changed(entries, key, (entry) => {
    if (word) return changedWord(entry, word, (old) => withBox(old, box));
    const follow =
      (box.w === entry.box.w && box.h === entry.box.h) ||
      entry.words.some((one) => overlap(one.box, box) === 0);
    const words = entry.words.map((one) => {
      const next = fitted(
        follow
          ? around(
              corners(one.box).map((corner) => carried(corner, entry.box, box)),
            )
          : one.box,
        box,
      );
      return sameBox(next, one.box) ? one : withBox(one, next);
    });
    const next = { ...withBox(entry, box), words };
    return isLine(entry)
      ? inItsTable(entries, withCellPoint(next, undefined))
      : next;
  });
}

/** A line is in the table whose edges enclose it, and in no other. */
function inItsTable(entries: Entries, line: Entry): Entry {
  const table = tablesOf(entries).find(({ grid }) =>
    encloses(grid, centre(line.box)),
  );
  return table || tableOf(entries, line) ? withParent(line, table?.key) : line;
}

export function withWordText(line: Entry, key: Key, text: string): Entry {
  const span = wordSpans(line).find(({ word }) => word.key === key);
  return changedWord(span ? withSplice(line, span, text) : line, key, (word) =>
    withText(word, text),
  );
}

function withoutWord(line: Entry, key: Key): Entry {
  const span = wordSpans(line).find(({ word }) => word.key === key);
  const words = line.words.filter((word) => word.key !== key);
  if (!span) return { ...line, words };
  const [head, tail] = [
    line.text.slice(0, span.start),
    line.text.slice(span.end),
  ];
  // It takes a space along, so that its neighbours keep one between them.
  const spaced = {
    start: tail ? span.start : head.trimEnd().length,
    end: /\S$/.test(head)
      ? span.end
      : line.text.length - tail.trimStart().length,
  };
  return { ...withSplice(line, spaced, ""), words };
}

/** A word takes its text with it. A region leaves its lines. */
export function removed(entries: Entries, { key, word }: Target): Entries {
  if (word) return changed(entries, key, (line) => withoutWord(line, word));
  return entries
    .filter((entry) => entry.key !== key)
    .map((entry) =>
      entry.parent === key
        ? withCellPoint(withParent(entry, undefined), undefined)
        : entry,
    );
}

export function withLine(
  entries: Entries,
  box: Box,
  canvas: Canvas,
): [Entries, Target] {
  const line = {
    ...newAnnotation(
      "line",
      box,
      canvas,
      shapeAt(regionsOf(entries), centre(box))?.key,
    ),
    words: [],
  };
  // It runs as the lines do, if someone has set the same direction for all of them.
  const [direction, ...others] = new Set(
    linesOf(entries).map((one) => one.direction),
  );
  return [
    placedByPosition(
      entries,
      inItsTable(
        entries,
        withDirection(line, others.length ? undefined : direction),
      ),
    ),
    { key: line.key },
  ];
}

/** The region takes the lines whose middles it covers. */
export function withRegion(
  entries: Entries,
  box: Box,
  canvas: Canvas,
  type = "text",
): [Entries, Target] {
  const region = {
    ...withKind(newAnnotation("block", box, canvas), type),
    words: [],
  };
  const covered = (entry: Entry): boolean =>
    isLine(entry) && contains(box, centre(entry.box));
  const first = entries.findIndex(covered);
  const adopted = entries.map((entry) =>
    covered(entry) ? withParent(entry, region.key) : entry,
  );
  return [
    adopted.toSpliced(first < 0 ? entries.length : first, 0, region),
    { key: region.key },
  ];
}

export function regionOf(entries: Entries, entry: Entry): Entry | undefined {
  return isRegion(entry) ? entry : byKey(entries).get(entry.parent ?? "");
}

/** A line outside every region gets one of its own. */
export function typed(
  entries: Entries,
  entry: Entry,
  type: string,
  canvas: Canvas,
): Entries {
  const region = regionOf(entries, entry);
  return region
    ? changed(entries, region.key, (old) =>
        withKind(withGrid(old, undefined), type),
      )
    : withRegion(entries, entry.box, canvas, type)[0];
}

export function withWord(
  line: Entry,
  box: Box,
  text: string,
  canvas: Canvas,
): Entry {
  const word = withText(newAnnotation("word", box, canvas, line.key), text);
  const sign =
    directionOf({ ...line, text: line.text || text }) === "rtl" ? -1 : 1;
  const next = wordSpans(line).find(
    (span) => sign * centre(span.word.box).x > sign * centre(box).x,
  );
  const at = next?.start ?? line.text.length;
  return {
    ...withSplice(
      line,
      { start: at, end: at },
      next ? `${text} ` : line.text ? ` ${text}` : text,
    ),
    words: line.words.toSpliced(
      next ? line.words.indexOf(next.word) : line.words.length,
      0,
      word,
    ),
  };
}
