/** Joins lines, or words, into one line. The server's `join.rs` has the same rules. */
import { aligned, withWordBoxes } from "./align";
import { withConfidence, withParent, withText } from "./amending";
import {
  type Annotation,
  type Canvas,
  type Key,
  newAnnotation,
} from "./annotation";
import { directionOf } from "./flow";
import { corners, union } from "./geometry";
import { inheriting } from "./inherit";
import type { MarkedText } from "./marks";
import { hull } from "./outline";
import { type Entries, type Entry, linesOf } from "./page";
import { appended, piecesOf, trimmed } from "./pieces";
import { narrowed } from "./split";
import { withShape } from "./target";
import { indentation, separator } from "./text";
import { isBlank, wordSpans } from "./words";

const NOTHING: MarkedText = { text: "", marks: [] };

function joinedTexts(texts: readonly MarkedText[]): MarkedText {
  return texts
    .map(trimmed)
    .reduce(
      (all, next) => appended(all, separator(all.text, next.text), next),
      NOTHING,
    );
}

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
  const { text, marks } = appended(
    NOTHING,
    indentation(first.text),
    joinedTexts(lines),
  );
  const head = withConfidence(
    withShape(withText(first, text, marks), shape, canvas),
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
function textOf(line: Entry, words: readonly Annotation[]): MarkedText {
  const spans = wordSpans(line);
  const pieces = piecesOf(line, spans);
  return spans.reduce((all, { word, start }, at) => {
    if (!words.includes(word)) return all;
    const previous = spans[at - 1];
    const gap =
      previous && words.includes(previous.word)
        ? line.text.slice(previous.end, start)
        : separator(all.text, word.text.trim());
    return appended(all, gap, pieces[at] ?? NOTHING);
  }, NOTHING);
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
  const { text, marks } = joinedTexts(
    sources.map((line) => textOf(line, words)),
  );
  const joined = {
    ...inheriting(withText(head, text, marks), [...emptied, ...words], canvas),
    words: [],
  };
  function remainder(line: Entry): Entries {
    const left = line.words.filter((word) => !isChosen(word));
    if (!left.length) return [];
    const rest = textOf(line, left);
    return [
      {
        ...withText(
          narrowed(
            line,
            left.map((word) => word.box),
            canvas,
          ),
          rest.text,
          rest.marks,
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
