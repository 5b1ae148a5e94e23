/** Marks, types, notes and grids in words, for screen readers, conflicts and the history. */
import type { Annotation } from "./annotation";
import { followed } from "./following";
import { countOf, type Grid, sameGrid } from "./grid";
import { identityOf, type Mark, type Marks } from "./marks";

/** `HeadingLine` and `page-number` become "Heading line" and "Page number". */
export function nameOfKind(kind: string): string {
  const words = kind
    .replace(/(?<=\p{Ll})\p{Lu}/gu, (letter) => ` ${letter.toLowerCase()}`)
    .replaceAll("-", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Isolates keep right-to-left words from reordering what stands around them. */
function quoted(text: string): string {
  return `“\u2068${text}\u2069”`;
}

export function describeMark(
  text: string,
  { type, start, end, value }: Mark,
): string {
  const before = /\S+(?=\s*$)/.exec(text.slice(0, start))?.[0];
  const place =
    start < end
      ? quoted(text.slice(start, end))
      : before
        ? `after ${quoted(before)}`
        : "at the start";
  return `${type} ${place}${value ? `: ${quoted(value)}` : ""}`;
}

export function nameOfColumn({ names }: Grid, column: number): string {
  return names[column]?.trim() || `Column ${column + 1}`;
}

export function sizeOf(grid: Grid): string {
  const [rows, columns] = [countOf(grid, "rows"), countOf(grid, "columns")];
  return `${rows} row${rows > 1 ? "s" : ""} of ${columns} column${columns > 1 ? "s" : ""}`;
}

function marksOnlyIn(own: Annotation, other: Annotation | undefined): Marks {
  const known = new Set(other && followed(other, own.text).map(identityOf));
  // Either comparison of the texts may be the one that finds it again.
  const isInOther = (mark: Mark): boolean =>
    known.has(identityOf(mark)) ||
    followed({ text: own.text, marks: [mark] }, other?.text ?? "").some(
      (moved) =>
        other?.marks.some((one) => identityOf(one) === identityOf(moved)),
    );
  return own.marks.filter((mark) => !isInOther(mark));
}

/** What one version has, besides its text and its boxes, that the other lacks. */
export function detailsOnlyIn(
  own: Annotation | undefined,
  other: Annotation | undefined,
): string[] {
  if (!own) return [];
  const { grid, kind } = own;
  const names = grid?.names.filter(Boolean).map(quoted).join(", ");
  return [
    own.granularity === "line" && kind && kind !== other?.kind
      ? `the type ${quoted(nameOfKind(kind))}`
      : [],
    marksOnlyIn(own, other).map((mark) => describeMark(own.text, mark)),
    own.notes
      .filter(({ id }) => !other?.notes.some((note) => note.id === id))
      .map(({ text }) => `the private note ${quoted(text)}`),
    grid && !sameGrid(grid, other?.grid)
      ? `a grid of ${sizeOf(grid)}${names ? `, named ${names}` : ""}`
      : [],
  ].flat();
}
