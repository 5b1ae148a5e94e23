/** Changes to the reading order. */
import { withParent, withText } from "./amending";
import type { Key } from "./annotation";
import { tableOf } from "./cells";
import { changed, type Direction, type Target } from "./edits";
import type { MarkedText } from "./marks";
import {
  byKey,
  type Entries,
  type Entry,
  isLine,
  isRegion,
  linesOf,
} from "./page";
import { appended, piecesOf } from "./pieces";
import { wordSpans } from "./words";

/** Moves a word, a line or a whole region one place in the reading order. */
export function shifted(
  entries: Entries,
  { key, word }: Target,
  direction: Direction,
): Entries {
  const entry = byKey(entries).get(key);
  if (!entry) return entries;
  if (word)
    return changed(entries, key, (line) =>
      withWordShifted(line, word, direction),
    );
  const lines = linesOf(entries);
  const own = isRegion(entry)
    ? lines.filter((line) => line.parent === key)
    : [entry];
  const edge = own.at(direction < 0 ? 0 : -1);
  const neighbour = edge && lines[lines.indexOf(edge) + direction];
  if (!neighbour) return entries;
  const moving = new Set([entry, ...own]);
  const rest = entries.filter((other) => !moving.has(other));
  // A line passes a table whole, and keeps its own region.
  if (
    isLine(entry) &&
    (entry.parent === neighbour.parent || !tableOf(entries, neighbour))
  )
    return rest.toSpliced(
      rest.indexOf(neighbour) + (direction < 0 ? 0 : 1),
      0,
      withParent(entry, neighbour.parent),
    );
  const passed = (other: Entry): boolean =>
    other === neighbour ||
    (!!neighbour.parent &&
      [other.key, other.parent].includes(neighbour.parent));
  return rest.toSpliced(
    direction < 0 ? rest.findIndex(passed) : rest.findLastIndex(passed) + 1,
    0,
    ...moving,
  );
}

function withWordShifted(line: Entry, key: Key, direction: Direction): Entry {
  const spans = wordSpans(line);
  const at = spans.findIndex(({ word }) => word.key === key);
  const first = direction < 0 ? at - 1 : at;
  const [one, other] = [spans[first], spans[first + 1]];
  if (at < 0 || !one || !other) return line;
  // A mark that holds both words stays as it is. The others go with their letters.
  const holding = line.marks.filter(
    ({ start, end }) => start <= one.start && other.end <= end,
  );
  const travelling = {
    ...line,
    marks: line.marks.filter((mark) => !holding.includes(mark)),
  };
  const [head, earlier, later, tail] = piecesOf(travelling, [
    { start: 0, end: line.text.slice(0, one.start).trimEnd().length },
    one,
    other,
    {
      start: line.text.length - line.text.slice(other.end).trimStart().length,
      end: line.text.length,
    },
  ]) as [MarkedText, MarkedText, MarkedText, MarkedText];
  const { text, marks } = appended(
    appended(
      appended(head, line.text.slice(head.text.length, one.start), later),
      line.text.slice(one.end, other.start),
      earlier,
    ),
    line.text.slice(other.end, line.text.length - tail.text.length),
    tail,
  );
  return {
    ...withText(line, text, [...marks, ...holding]),
    words: line.words.map((word) =>
      word === one.word ? other.word : word === other.word ? one.word : word,
    ),
  };
}
