/** What a person's keys do to a line's marks. */
import { withMarks, withText } from "./amending";
import {
  afterSplice,
  type Mark,
  type Marks,
  meaningOf,
  type Splice,
  spliceBetween,
} from "./marks";
import type { Entry } from "./page";
import { type Span, wordsOfText } from "./text";

/** The marks whose end a person is typing over, and how many spaces they may yet put back. */
export interface Retyping {
  meanings: readonly string[];
  end: number;
  spaces: number;
}

/** What a key changed. Among letters that repeat, only the selection before it and the caret after it can tell. */
export function typedSplice(
  before: string,
  after: string,
  selection: Span,
  caret: number,
): Splice {
  const end = before.length - (after.length - caret);
  if (end < 0 || before.slice(end) !== after.slice(caret))
    return spliceBetween(before, after);
  const same = spliceBetween(before.slice(0, end), after.slice(0, caret)).start;
  const start = selection.end === end ? Math.min(same, selection.start) : same;
  return { start, end, length: caret - start };
}

/** Someone who types over the end of a mark goes on inside it, until the word is done. */
export function withTyped(
  line: Entry,
  text: string,
  splice: Splice,
  earlier?: Retyping,
): [Entry, Retyping?] {
  if (!line.marks.length) return [withText(line, text)];
  const { start, end, length } = splice;
  const spacesIn = (some: string): number => some.match(/\s/g)?.length ?? 0;
  const goesOn = earlier?.end === end;
  const spaces =
    (goesOn ? earlier.spaces : 0) +
    spacesIn(line.text.slice(start, end)) -
    spacesIn(text.slice(start, start + length));
  const isRetyped = (mark: Mark): boolean =>
    mark.end === end &&
    mark.start < mark.end &&
    mark.start <= start &&
    (start < end ||
      (goesOn && spaces >= 0 && earlier.meanings.includes(meaningOf(mark))));
  const marks = line.marks.flatMap((mark) =>
    start === end && isRetyped(mark)
      ? { ...mark, end: end + length }
      : afterSplice([mark], splice),
  );
  return [
    withText(line, text, marks),
    {
      meanings: line.marks.filter(isRetyped).map(meaningOf),
      end: start + length,
      spaces,
    },
  ];
}

/** What a key marks: the selection, or else the word at the caret or just typed, without its punctuation. A gap can be empty. */
export function stretchFor(
  text: string,
  type: string,
  { start, end }: Span,
): Span | undefined {
  const within = (span: Span, pattern: RegExp): Span | undefined => {
    const match = pattern.exec(text.slice(span.start, span.end));
    return match
      ? {
          start: span.start + match.index,
          end: span.start + match.index + match[0].length,
        }
      : undefined;
  };
  if (type === "gap") return { start, end };
  if (start < end) return within({ start, end }, /\S(.*\S)?/u);
  const words = wordsOfText(text);
  const word =
    words.find((one) => one.start <= start && start < one.end) ??
    words.findLast((one) => one.end <= start) ??
    words[0];
  return (
    word &&
    (within(
      word,
      type === "abbreviation" ? /\P{P}(.*\P{P})?[.:'’]?/u : /\P{P}(.*\P{P})?/u,
    ) ??
      word)
  );
}

/** Those that hold the whole selection, or that the caret touches. The shortest is first. */
export function marksAt(marks: Marks, { start, end }: Span): Marks {
  return marks
    .filter((mark) => mark.start <= start && end <= mark.end)
    .sort((one, other) => one.end - one.start - (other.end - other.start));
}

/** It takes in the marks that it overlaps and that say the same. */
export function withMark(line: Entry, mark: Mark): Entry {
  const same = line.marks.filter(
    (one) =>
      meaningOf(one) === meaningOf(mark) &&
      one.start < mark.end &&
      mark.start < one.end,
  );
  const all = [mark, ...same];
  return withMarks(line, [
    ...line.marks.filter((one) => !same.includes(one)),
    {
      ...mark,
      start: Math.min(...all.map(({ start }) => start)),
      end: Math.max(...all.map(({ end }) => end)),
      continues: all.some(({ continues }) => continues) || undefined,
    },
  ]);
}

/** With a `part`, only that loses the mark. */
export function withoutMark(line: Entry, mark: Mark, part: Span = mark): Entry {
  const { text } = line;
  const rest = [
    { ...mark, end: text.slice(0, part.start).trimEnd().length },
    {
      ...mark,
      start: text.length - text.slice(part.end).trimStart().length,
      continues: undefined,
    },
  ].filter(({ start, end }) => start < end);
  return withMarks(
    line,
    line.marks.flatMap((one) => (one === mark ? rest : one)),
  );
}
