/** Changes to a table, each one edit of the draft. */
import { withGrid } from "../model/amending";
import { cellOf, type Table, tableOf } from "../model/cells";
import { isTouched } from "../model/draft";
import { changed, type Direction } from "../model/edits";
import type { Box } from "../model/geometry";
import { areaAfter, countOf, type Grid } from "../model/grid";
import type { Entry } from "../model/page";
import { linesOfCell } from "../model/rows";
import { fittedGrid } from "../model/rulings";
import {
  inCell,
  partedAtColumns,
  withTable,
  withTableGrid,
} from "../model/tables";
import { asOneLine } from "../model/words";
import { count } from "../../theme";
import type { Session } from "./Session";

function isModels(session: Session, line: Entry): boolean {
  return (
    line.writtenBy === "model" &&
    !isTouched(line, session.page.draft.base.entries)
  );
}

export function addTable(session: Session, box: Box): void {
  const [entries, { key }] = withTable(session.entries, box, session.canvas);
  if (session.edit(entries)) session.select({ key });
}

/** With `parts`, a model's lines are parted where its word boxes stand in different columns. */
export function setGrid(
  session: Session,
  table: Table,
  wanted: Grid,
  { parts, subject }: { parts?: boolean; subject?: string } = {},
): void {
  const { canvas } = session;
  const grid = fittedGrid(wanted, canvas);
  if (!grid) return;
  const entries = withTableGrid(session.entries, table, grid, canvas);
  const isChosen = (line: Entry): boolean =>
    line.words.length > 0 && isModels(session, line);
  session.edit(
    parts
      ? partedAtColumns(
          entries,
          { ...table, grid },
          canvas,
          isChosen,
          () => true,
        )
      : entries,
    subject,
  );
}

/** Also those that a person wrote, and those whose words' places can only be estimated. */
export function partLines(session: Session, table: Table): void {
  const before = session.entries;
  session.edit(
    partedAtColumns(
      before,
      table,
      session.canvas,
      () => true,
      (line) => isModels(session, line),
    ),
  );
  const made = session.entries.length - before.length;
  session.say(
    "info",
    made
      ? `Made ${count(made, "cut")}.`
      : "No line runs from one column into another.",
  );
}

export function nameColumn(
  session: Session,
  table: Table,
  column: number,
  name: string,
): void {
  const { grid } = table;
  const names = Array.from({ length: countOf(grid, "columns") }, (_, at) =>
    at === column ? asOneLine(name) : (grid.names[at] ?? ""),
  );
  session.edit(
    changed(session.entries, table.key, (old) =>
      withGrid(old, { ...grid, names }),
    ),
    `name ${table.key} ${column}`,
  );
}

/** Takes a line that is at the end of its cell into the next one. False for any other line. */
export function moveToCell(
  session: Session,
  line: Entry,
  direction: Direction,
): boolean {
  const table = tableOf(session.entries, line);
  if (!table) return false;
  const cell = cellOf(table, line);
  if (
    linesOfCell(session.state.rows, table, cell).at(direction > 0 ? -1 : 0) !==
    line
  )
    return false;
  const next = areaAfter(table.grid, cell, direction);
  if (next)
    session.changeLine(line.key, (old) =>
      inCell(table, old, next, session.canvas),
    );
  return true;
}
