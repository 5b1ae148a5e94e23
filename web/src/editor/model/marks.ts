/** Marks on stretches of a text, and how they follow it. The server's `marks` module has the same rules. */
import { characters, type Span } from "./text";

/** Its offsets count as JavaScript does. Those in the page's JSON count code points. */
export interface Mark extends Span {
  type: string;
  /** An expansion, a correction, a normal form or a reason. */
  value?: string;
  properties?: Record<string, string>;
  /** It is the rest of a mark that began on the line before. */
  continues?: boolean;
}

export type Marks = readonly Mark[];

export interface MarkedText {
  text: string;
  marks: Marks;
}

/** `length` characters take the place of a span. */
export interface Splice extends Span {
  length: number;
}

export const NO_MARKS: Marks = [];

/** What a mark says, wherever it stands. */
export function meaningOf({ type, value, properties = {} }: Mark): string {
  return JSON.stringify([type, value, Object.entries(properties).sort()]);
}

export function identityOf(mark: Mark): string {
  return [mark.start, mark.end, !!mark.continues, meaningOf(mark)].join();
}

export function sameMarks(one: Marks, other: Marks): boolean {
  return (
    one === other || one.map(identityOf).join() === other.map(identityOf).join()
  );
}

/** As they are stored. */
export function inOrder(marks: Marks): Marks {
  return [
    ...new Map(marks.map((mark) => [identityOf(mark), mark])).values(),
  ].sort(
    (one, other) =>
      one.start - other.start ||
      other.end - one.end ||
      Number(one.type > other.type) - Number(one.type < other.type),
  );
}

function counted(marks: Marks, count: (offset: number) => number): Marks {
  return marks.map((mark) => ({
    ...mark,
    start: count(mark.start),
    end: count(mark.end),
  }));
}

export function fromCodePoints(marks: Marks, text: string): Marks {
  const all = Array.from(text);
  return counted(marks, (offset) => all.slice(0, offset).join("").length);
}

export function toCodePoints(marks: Marks, text: string): Marks {
  return counted(marks, (offset) => characters(text.slice(0, offset)));
}

/** Typing at either end of a mark leaves it as it is. Typing inside it, or over it, is marked too. */
export function afterSplice(
  marks: Marks,
  { start, end, length }: Splice,
): Marks {
  const growth = length - (end - start);
  return marks.flatMap((mark) => {
    if (mark.end <= start) return mark;
    let left: Span = { start, end: start };
    if (mark.start >= end)
      left = { start: mark.start + growth, end: mark.end + growth };
    else if (mark.start <= start && end <= mark.end)
      left = { start: mark.start, end: mark.end + growth };
    else if (mark.start < start) left = { start: mark.start, end: start };
    else if (mark.end > end)
      left = { start: start + length, end: mark.end + growth };
    return left.start < left.end || mark.start === mark.end
      ? { ...mark, ...left }
      : [];
  });
}

/** The least that turns `before` into `after`. */
export function spliceBetween(before: string, after: string): Splice {
  const [old, fresh] = [Array.from(before), Array.from(after)];
  const shorter = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === fresh[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === fresh.at(-1 - tail))
    tail++;
  const start = old.slice(0, head).join("").length;
  const end = old.slice(0, old.length - tail).join("").length;
  return { start, end, length: after.length - before.length + end - start };
}
