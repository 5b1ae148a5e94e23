/** What a save would refuse. An edit that goes beyond it is not made, or it would hold up every later one. */
import { tablesOf } from "./cells";
import { wholeOf } from "./grid";
import { cached, type Entries, type Entry } from "./page";

const MOST = {
  marks: 500,
  depth: 20,
  notes: 50,
  rows: 1000,
  columns: 200,
  cells: 20_000,
};

const isOverloaded = cached(
  ({ marks, notes }: Entry): boolean =>
    notes.length > MOST.notes ||
    marks.length > MOST.marks ||
    marks.some(
      ({ start: at }) =>
        marks.filter(({ start, end }) => start <= at && at < end).length >
        MOST.depth,
    ),
);

export function excessOf(entries: Entries): string | undefined {
  if (
    entries.some(
      (entry) =>
        entry.marks.length + entry.notes.length > MOST.depth &&
        isOverloaded(entry),
    )
  )
    return "A line can have 50 notes and 500 marks, and a character 20 marks.";
  const sizes = tablesOf(entries).map(({ grid }) => wholeOf(grid));
  return sizes.some(
    ({ rows, columns }) => rows > MOST.rows || columns > MOST.columns,
  ) ||
    sizes.reduce((cells, { rows, columns }) => cells + rows * columns, 0) >
      MOST.cells
    ? "A table can have 1,000 rows and 200 columns, and a page 20,000 cells."
    : undefined;
}
