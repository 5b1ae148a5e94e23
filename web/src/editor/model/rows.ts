/** The transcript from top to bottom: lines, and tables row by row. */
import { cellOf, isTable, type Table, tablesOf } from "./cells";
import type { Direction } from "./edits";
import {
  type Area,
  areaAfter,
  areaOf,
  countOf,
  covers,
  sameCell,
  wholeOf,
} from "./grid";
import { type Entries, type Entry, isLine } from "./page";

export type Row =
  | { kind: "line"; key: string; line: Entry; index: number }
  | { kind: "names"; key: string; table: Table }
  | { kind: "cells"; key: string; table: Table; row: number; lines: Entry[] };

/** Where the caret can go: a line, or a cell that has none. */
export type Stop = { line: Entry } | { table: Table; cell: Area };

/** `lines` can have more than `entries`, while a job brings them. */
export function rowsOf(lines: Entries, entries: Entries): Row[] {
  const tables = new Map(
    tablesOf(entries).map((table) => {
      const cells = Array.from(
        { length: countOf(table.grid, "rows") },
        (_, row) => ({
          kind: "cells" as const,
          key: `${table.key} ${row}`,
          table,
          row,
          lines: [] as Entry[],
        }),
      );
      return [table.key as string | undefined, { table, cells }];
    }),
  );
  const rows: Row[] = [];
  const shown = new Set<Table>();
  function show(table: Table): void {
    if (!shown.has(table))
      rows.push(
        { kind: "names", key: table.key, table },
        ...(tables.get(table.key)?.cells ?? []),
      );
    shown.add(table);
  }
  // A table without lines stands before the line that follows its region.
  const empty = tablesOf(entries)
    .filter(({ key }) => !lines.some(({ parent }) => parent === key))
    .map((table) => ({
      table,
      next: entries.slice(entries.indexOf(table)).find(isLine),
    }));
  lines.forEach((line, index) => {
    for (const { table, next } of empty) if (next === line) show(table);
    const own = tables.get(line.parent);
    if (!own)
      return void rows.push({ kind: "line", key: line.key, line, index });
    show(own.table);
    own.cells[cellOf(own.table, line).row]?.lines.push(line);
  });
  tablesOf(entries).forEach(show);
  return rows;
}

/** The row of a line, even of one that is not yet in its cell, or the first of a table. */
export function indexOfRow(
  rows: readonly Row[],
  entry: Entry | undefined,
): number {
  return rows.findIndex((row) =>
    row.kind === "cells"
      ? row.table.key === entry?.parent &&
        !isTable(entry) &&
        cellOf(row.table, entry).row === row.row
      : row.key === entry?.key,
  );
}

export function linesOfCell(
  rows: readonly Row[],
  table: Table,
  cell: Area,
): Entries {
  const row = rows.find(({ key }) => key === `${table.key} ${cell.row}`);
  return row?.kind === "cells"
    ? row.lines.filter((line) => sameCell(cellOf(table, line), cell))
    : [];
}

/** Where someone who moves in `direction` enters a cell. */
export function stopIn(
  rows: readonly Row[],
  table: Table,
  cell: Area,
  direction: Direction = 1,
): Stop {
  const line = linesOfCell(rows, table, cell).at(direction > 0 ? 0 : -1);
  return line ? { line } : { table, cell };
}

/**
 * The next stop from a line: in reading order, in the same column, or in the next cell whatever lines are left in
 * this one. Only the last stays inside its table.
 */
export function stopAfter(
  rows: readonly Row[],
  line: Entry,
  direction: Direction,
  by: "line" | "column" | "cell",
): Stop | undefined {
  let at = indexOfRow(rows, line);
  const row = rows[at];
  if (row?.kind === "cells") {
    const { table } = row;
    const cell = cellOf(table, line);
    const own = linesOfCell(rows, table, cell);
    const neighbour = own.includes(line) && own[own.indexOf(line) + direction];
    if (neighbour && by !== "cell") return { line: neighbour };
    const beyond = {
      row: direction > 0 ? cell.row + cell.rows : cell.row - 1,
      column: cell.column,
    };
    const next =
      by === "column"
        ? covers(wholeOf(table.grid), beyond) && areaOf(table.grid, beyond)
        : areaAfter(table.grid, cell, direction);
    if (next) return stopIn(rows, table, next, direction);
    at +=
      direction > 0 ? countOf(table.grid, "rows") - 1 - row.row : -1 - row.row;
  }
  const next = by === "cell" ? undefined : rows[at + direction];
  if (!next || next.kind === "line") return next && { line: next.line };
  const { rows: height, columns } = wholeOf(next.table.grid);
  const last = { row: height - 1, column: by === "column" ? 0 : columns - 1 };
  return stopIn(
    rows,
    next.table,
    areaOf(next.table.grid, direction > 0 ? { row: 0, column: 0 } : last),
    direction,
  );
}
