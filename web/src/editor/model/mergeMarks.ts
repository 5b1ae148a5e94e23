/** Merges two people's marks and notes on one line. Each keeps what they added, and what either removed goes. */
import type { Note } from "./annotation";
import { followed } from "./following";
import {
  identityOf,
  inOrder,
  type Mark,
  type MarkedText,
  type Marks,
  meaningOf,
} from "./marks";

interface Side {
  /** What it has made of each mark of the base. */
  kept: (Mark | undefined)[];
  added: Marks;
}

function overlaps(one: Mark, other: Mark): boolean {
  return one.start < other.end && other.start < one.end;
}

/** Where a side has typed, its marks may stand a little off from where a comparison of the texts puts them. */
function sideOf(base: MarkedText, side: MarkedText, text: string): Side {
  const added = new Set(side.marks);
  const take = (fits: (mark: Mark) => boolean): Mark | undefined => {
    const mark = [...added].find(fits);
    if (mark) added.delete(mark);
    return mark;
  };
  const moved = (marks: Marks): Marks =>
    followed({ text: side.text, marks }, text);
  const expected = base.marks.map(
    (mark) => followed({ text: base.text, marks: [mark] }, side.text)[0],
  );
  const kept = expected
    .map((old) => old && take((mark) => identityOf(mark) === identityOf(old)))
    .map((same, at) => {
      const old = expected[at];
      return same || !old || side.text === base.text
        ? same
        : take(
            (mark) => meaningOf(mark) === meaningOf(old) && overlaps(mark, old),
          );
    });
  return {
    kept: kept.map((mark) => mark && moved([mark])[0]),
    added: moved([...added]),
  };
}

/** In `text`, which is that of one of the two sides. */
export function mergedMarks(
  base: MarkedText,
  mine: MarkedText,
  theirs: MarkedText,
  text: string,
): Marks {
  const [typist, other] = mine.text === text ? [mine, theirs] : [theirs, mine];
  const [first, second] = [
    sideOf(base, typist, text),
    sideOf(base, other, text),
  ];
  return inOrder([
    ...first.kept.flatMap((mark, at) => (mark && second.kept[at] ? mark : [])),
    ...first.added,
    ...second.added,
  ]);
}

/** Whether the two have given one stretch different values, or one has marked words that the other has removed. */
export function marksClash(
  base: MarkedText,
  mine: MarkedText,
  theirs: MarkedText,
): boolean {
  if (!mine.marks.length && !theirs.marks.length) return false;
  const text = mine.text === base.text ? theirs.text : mine.text;
  const [one, other] = [sideOf(base, mine, text), sideOf(base, theirs, text)];
  return (
    one.added.length < sideOf(base, mine, mine.text).added.length ||
    other.added.length < sideOf(base, theirs, theirs.text).added.length ||
    one.added.some((mark) =>
      other.added.some(
        (rival) =>
          mark.type === rival.type &&
          mark.value !== rival.value &&
          overlaps(mark, rival),
      ),
    )
  );
}

/** A note never changes: one that is reworded gets a new id. */
export function mergedNotes(
  base: readonly Note[],
  mine: readonly Note[],
  theirs: readonly Note[],
): Note[] {
  const has = (notes: readonly Note[], note: Note): boolean =>
    notes.some(({ id }) => id === note.id);
  return [
    ...theirs.filter((note) => has(mine, note) || !has(base, note)),
    ...mine.filter((note) => !has(base, note) && !has(theirs, note)),
  ];
}
