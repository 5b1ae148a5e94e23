/** Moves marks to another text, where nothing tells how that came about. The server's `moving.rs` has the same rules. */
import { afterSplice, type MarkedText, type Marks, type Splice } from "./marks";
import { common } from "./subsequence";
import { hasUnspaced, type Span, wordsOfText } from "./text";

/** Some characters of a text, and those of its next version that took their place. */
interface Change {
  old: Span;
  fresh: Span;
}

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

function moved({ start, end }: Span, by: number): Span {
  return { start: start + by, end: end + by };
}

function wordsAndSigns(text: string): Span[] {
  return [...segmenter.segment(text)].flatMap(({ segment, index }) => {
    if (hasUnspaced(segment))
      return wordsOfText(segment).map((span) => moved(span, index));
    return segment.trim()
      ? moved({ start: 0, end: segment.length }, index)
      : [];
  });
}

function letters(text: string, { start, end }: Span): Span[] {
  return Array.from(
    text.slice(start, end).matchAll(/./gsu),
    ({ 0: letter, index }) =>
      moved({ start: 0, end: letter.length }, start + index),
  );
}

function shared(
  before: string,
  old: Span[],
  after: string,
  fresh: Span[],
): Change[] {
  const texts = (text: string, spans: Span[]): string[] =>
    spans.map(({ start, end }) => text.slice(start, end));
  return common(texts(before, old), texts(after, fresh)).map(
    ([from, to]) => ({ old: old[from], fresh: fresh[to] }) as Change,
  );
}

/** What lies between the parts of `whole` that stayed, the last first. */
function between(whole: Change, same: Change[]): Change[] {
  const gap = (side: keyof Change, at: number): Span => ({
    start: same[at - 1]?.[side].end ?? whole[side].start,
    end: same[at]?.[side].start ?? whole[side].end,
  });
  return Array.from({ length: same.length + 1 }, (_, at) => ({
    old: gap("old", at),
    fresh: gap("fresh", at),
  })).reverse();
}

function spliceOf({ old, fresh }: Change): Splice {
  return { ...old, length: fresh.end - fresh.start };
}

function reworded(
  marks: Marks,
  before: string,
  after: string,
  change: Change,
): Marks {
  const [old, fresh] = [{ ...change.old }, { ...change.fresh }];
  const isSameSpace = (from: number, to: number): boolean =>
    old.start < old.end &&
    fresh.start < fresh.end &&
    before[from] === after[to] &&
    /\s/.test(before.charAt(from));
  while (isSameSpace(old.start, fresh.start))
    [old.start, fresh.start] = [old.start + 1, fresh.start + 1];
  while (isSameSpace(old.end - 1, fresh.end - 1))
    [old.end, fresh.end] = [old.end - 1, fresh.end - 1];
  const [oldLetters, freshLetters] = [
    letters(before, old),
    letters(after, fresh),
  ];
  const same = shared(before, oldLetters, after, freshLetters);
  // Unless most letters stayed, those that the two share are chance.
  const parts = between(
    { old, fresh },
    2 * same.length > Math.max(oldLetters.length, freshLetters.length)
      ? same
      : [],
  );
  const spaces = (text: string, { start, end }: Span): number =>
    text.slice(start, end).split(/\s/).length;
  const isWordForWord = spaces(before, old) === spaces(after, fresh);
  // Words that were marked whole stay so when they are respelled.
  return marks.flatMap((mark) =>
    (isWordForWord && mark.start <= old.start && old.end <= mark.end
      ? [{ old, fresh }]
      : parts
    )
      .map(spliceOf)
      .reduce<Marks>(afterSplice, [mark]),
  );
}

export function followed({ text, marks }: MarkedText, after: string): Marks {
  if (!marks.length || text === after) return marks;
  return between(
    {
      old: { start: 0, end: text.length },
      fresh: { start: 0, end: after.length },
    },
    shared(text, wordsAndSigns(text), after, wordsAndSigns(after)),
  ).reduce((all, change) => reworded(all, text, after, change), marks);
}
