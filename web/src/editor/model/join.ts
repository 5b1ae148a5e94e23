/** Joins lines, or words, into one line. The server's `join.rs` has the same rules. */
import { aligned, withWordBoxes } from "./align";
import {
  type Annotation,
  type Canvas,
  type Key,
  newAnnotation,
  withConfidence,
  withParent,
  withText,
} from "./annotation";
import { directionOf } from "./flow";
import { corners, union } from "./geometry";
import { inheriting } from "./inherit";
import { hull } from "./outline";
import { type Entries, type Entry, linesOf } from "./page";
import { narrowed } from "./split";
import { withShape } from "./target";
import { indentation, joinTexts, separator } from "./text";
import { isBlank, wordSpans } from "./words";

/** One line, with the id and the place of the first in reading order. */
export function withLinesJoined(
  entries: Entries,
  keys: readonly Key[],
  canvas: Canvas,
): Entries {
  const lines = linesOf(entries)
    .filter(({ key }) => keys.includes(key))
    .map((line) => aligned(line, canvas));
  const [first, ...others] = lines;
  if (!first || !others.length) return entries;
  const baselines = lines.map(({ baseline }) => baseline ?? []);
  // The pieces of a right-to-left line are read in the opposite order to the one that they are drawn in.
  if (
    (first.baseline?.[0]?.x ?? 0) < (first.baseline?.at(-1)?.x ?? 0) &&
    directionOf(first) === "rtl"
  )
    baselines.reverse();
  const shape = {
    box: union(lines.map(({ box }) => box)),
    outline: lines.some(({ outline }) => outline)
      ? hull(lines.flatMap(({ outline, box }) => outline ?? corners(box)))
      : undefined,
    baseline: lines.some(({ baseline }) => baseline)
      ? baselines.flat()
      : undefined,
  };
  const text =
    indentation(first.text) + joinTexts(lines.map((line) => line.text));
  const head = withConfidence(
    withShape(withText(first, text), shape, canvas),
    undefined,
  );
  const hasWords = (line: Entry): boolean => !line.words.every(isBlank);
  const anyWords = lines.some(hasWords);
  const words = lines
    .flatMap(
      (line) =>
        (anyWords && !hasWords(line) ? withWordBoxes(line, canvas) : line)
          .words,
    )
    .map((word) => withParent(word, first.key));
  return entries.flatMap((entry) => {
    if (entry.key === first.key)
      return { ...inheriting(head, others, canvas), words };
    return others.some(({ key }) => key === entry.key) ? [] : entry;
  });
}

/** The text of some of a line's words. Neighbours keep the spacing that they had. */
function textOf(line: Entry, words: readonly Annotation[]): string {
  const spans = wordSpans(line);
  return spans.reduce((text, { word, start }, at) => {
    if (!words.includes(word)) return text;
    const previous = spans[at - 1];
    const gap =
      previous && words.includes(previous.word)
        ? line.text.slice(previous.end, start)
        : separator(text, word.text.trim());
    return text + gap + word.text.trim();
  }, "");
}

/** The words leave their lines and become one line without word boxes. A line that gives all its words is reused. */
export function withWordsJoined(
  entries: Entries,
  keys: readonly Key[],
  canvas: Canvas,
): Entries {
  const isChosen = ({ key }: Annotation): boolean => keys.includes(key);
  const sources = linesOf(entries)
    .filter(({ words }) => words.some(isChosen))
    .map((line) => aligned(line, canvas))
    .filter(({ words }) => words.some(isChosen));
  const words = sources.flatMap((line) => line.words.filter(isChosen));
  const [source] = sources;
  if (!source || words.length < 2) return entries;
  const [reused, ...emptied] = sources.filter((line) =>
    line.words.every(isChosen),
  );
  const box = union(words.map((word) => word.box));
  let head: Annotation =
    reused ?? newAnnotation("line", box, canvas, source.parent);
  if (reused && sources.length > 1)
    head = withConfidence(withShape(reused, { box }, canvas), undefined);
  const text = joinTexts(sources.map((line) => textOf(line, words)));
  const joined = {
    ...inheriting(withText(head, text), [...emptied, ...words], canvas),
    words: [],
  };
  function remainder(line: Entry): Entries {
    const left = line.words.filter((word) => !isChosen(word));
    if (!left.length) return [];
    return [
      {
        ...withText(
          narrowed(
            line,
            left.map((word) => word.box),
            canvas,
          ),
          textOf(line, left),
        ),
        words: left,
      },
    ];
  }
  return entries.flatMap((entry) => {
    const line = sources.find(({ key }) => key === entry.key);
    if (line !== source) return line ? remainder(line) : entry;
    return line.words[0] === words[0]
      ? [joined, ...remainder(line)]
      : [...remainder(line), joined];
  });
}
