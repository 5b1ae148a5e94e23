import { diffArrays } from "diff";
import { withText } from "./amending";
import type { Annotation } from "./annotation";
import { directionOf } from "./flow";
import type { Box } from "./geometry";
import { afterSplice } from "./marks";
import { cached, type Entry } from "./page";
import { type Span, tokens } from "./text";

export interface WordSpan extends Span {
  word: Annotation;
}

/** Below this confidence a word or line is shaded, and Tab stops at it. */
const DOUBTFUL_BELOW = 0.8;

export function isBlank({ text }: Annotation): boolean {
  return !text.trim();
}

export function isDoubtful({ confidence }: Annotation): boolean {
  return confidence !== undefined && confidence < DOUBTFUL_BELOW;
}

/** False between typing in a line and the save that realigns its words. */
export function wordsSpellText({ words, text }: Entry): boolean {
  const letters = (spaced: string): string => spaced.replace(/\s/g, "");
  return (
    !words.length ||
    letters(words.map((word) => word.text).join("")) === letters(text)
  );
}

/** Where each word stands in its line's text. A word that has been typed over has no span. */
export const wordSpans = cached((line: Entry): WordSpan[] => {
  const spans: WordSpan[] = [];
  if (wordsSpellText(line)) {
    const letters = Array.from(
      line.text.matchAll(/\S/g),
      (match) => match.index,
    );
    let taken = 0;
    for (const word of line.words) {
      const length = word.text.replace(/\s/g, "").length;
      if (length)
        spans.push({
          word,
          start: letters[taken] ?? 0,
          end: (letters[taken + length - 1] ?? 0) + 1,
        });
      taken += length;
    }
    return spans;
  }
  const typed = tokens(line.text);
  let [wordsTaken, typedTaken] = [0, 0];
  for (const run of diffArrays(
    line.words.map((word) => word.text),
    typed.map(({ start, end }) => line.text.slice(start, end)),
  )) {
    for (let step = 0; step < run.count; step++) {
      const word = run.added ? undefined : line.words[wordsTaken++];
      const span = run.removed ? undefined : typed[typedTaken++];
      if (word && span) spans.push({ word, ...span });
    }
  }
  return spans;
});

/** The doubtful words or, where the model rated only the line and nobody has touched it since, the whole line. */
export function doubtfulSpans(line: Entry, touched: boolean): Span[] {
  if (line.words.some((word) => word.confidence !== undefined))
    return wordSpans(line).filter(({ word }) => isDoubtful(word));
  return !touched && isDoubtful(line) && line.text
    ? [{ start: 0, end: line.text.length }]
    : [];
}

/** The part of `after` that differs from `before`. */
export function changedSpan(before: string, after: string): Span {
  const shorter = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (tail < shorter - start && before.at(-1 - tail) === after.at(-1 - tail))
    tail++;
  return { start, end: after.length - tail };
}

/** Where a caret at `offset` in `before` belongs in `after`. */
export function carriedOffset(
  offset: number,
  before: string,
  after: string,
): number {
  const { start, end } = changedSpan(before, after);
  return offset <= start
    ? offset
    : Math.max(Math.min(offset, end), offset + after.length - before.length);
}

/** A line holds no line break, and the database no control character or half of a surrogate pair. */
export function asOneLine(text: string): string {
  return text
    .replace(/[\p{Cc}\u2028\u2029]/gu, " ")
    .replace(/\p{Cs}/gu, "\ufffd");
}

export function spliced(
  text: string,
  { start, end }: Span,
  inserted: string,
): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** The marks follow as they follow typing. */
export function withSplice(line: Entry, span: Span, inserted: string): Entry {
  return withText(
    line,
    spliced(line.text, span, inserted),
    afterSplice(line.marks, { ...span, length: inserted.length }),
  );
}

export function wordAt(line: Entry, { start }: Span): Annotation | undefined {
  return wordSpans(line).findLast(
    (span) => span.start <= start && start <= span.end,
  )?.word;
}

/** The word at the caret or, without word boxes, the part of the line as far along as the caret is. */
export function inkAt(line: Entry, caret: Span): Box {
  const { box, text } = line;
  const along = caret.start / Math.max(text.length, 1);
  const w = Math.min(box.w, 2 * box.h);
  return (
    wordAt(line, caret)?.box ?? {
      ...box,
      w,
      x:
        box.x + (box.w - w) * (directionOf(line) === "rtl" ? 1 - along : along),
    }
  );
}
