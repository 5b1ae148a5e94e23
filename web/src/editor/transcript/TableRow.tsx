import { type CSSProperties, memo, type ReactNode } from "react";
import { cellOf, type Table } from "../model/cells";
import { nameOfColumn } from "../model/describing";
import { type Area, areaOf, countOf } from "../model/grid";
import type { Entries, Entry } from "../model/page";
import { stopIn } from "../model/rows";
import type { Picture } from "../scan/picture";
import type { Session } from "../session/Session";
import { sharesOf } from "./columns";
import { LineDetails } from "./LineDetails";
import { LineImage } from "./LineImage";
import { LineText } from "./LineText";

interface TableRowProps {
  session: Session;
  picture: Promise<Picture>;
  table: Table;
  row: number;
  lines: Entries;
  /** The line with the caret, if it is in this row. That of an empty cell is not among `lines`. */
  current?: Entry;
  position: number;
  measure: (element: HTMLElement | null) => void;
}

function isUnchanged(old: TableRowProps, now: TableRowProps): boolean {
  return (
    (Object.keys(now) as (keyof TableRowProps)[]).every(
      (name) => name === "lines" || old[name] === now[name],
    ) &&
    old.lines.length === now.lines.length &&
    old.lines.every((line, at) => line === now.lines[at])
  );
}

/** A cell that spans rows has its text in the first of them. */
export const TableRow = memo(function TableRow({
  session,
  picture,
  table,
  row,
  lines,
  current,
  position,
  measure,
}: TableRowProps): ReactNode {
  const { grid } = table;
  const all = current && !lines.includes(current) ? [...lines, current] : lines;
  const cells = Array.from({ length: countOf(grid, "columns") }, (_, column) =>
    areaOf(grid, { row, column }),
  ).filter((cell, column) => cell.column === column);

  function drawCell(cell: Area): ReactNode {
    const own = all.filter(
      (line) => cellOf(table, line).column === cell.column,
    );
    const label = `Row ${row + 1}, ${nameOfColumn(grid, cell.column)}`;
    return (
      <div
        key={cell.column}
        className="cell"
        style={{ gridColumn: `span ${cell.columns}` }}
        data-continues={row + 1 < cell.row + cell.rows || undefined}
        onMouseDown={(event) => {
          if (event.target !== event.currentTarget) return;
          event.preventDefault();
          session.goTo(stopIn(session.state.rows, table, cell, -1), {
            start: Infinity,
            end: Infinity,
          });
        }}
      >
        {own.map((line, at) => (
          <LineText
            key={line.key}
            session={session}
            line={line}
            current={line === current}
            label={at ? `${label}, line ${at + 1}` : label}
          />
        ))}
      </div>
    );
  }

  return (
    <div
      ref={measure}
      data-index={position}
      className="table-row"
      data-current={current && true}
      data-heading={row < grid.headerRows || undefined}
    >
      {current && (
        <div
          className="above-cell"
          style={
            {
              "--ahead": `${
                100 *
                sharesOf(grid)
                  .slice(0, cellOf(table, current).column)
                  .reduce((sum, share) => sum + share, 0)
              }%`,
            } as CSSProperties
          }
        >
          <LineImage session={session} line={current} picture={picture} />
        </div>
      )}
      <div className="cells">
        <span className="number" aria-hidden>
          {row + 1}
        </span>
        {cells.map(drawCell)}
      </div>
      {current && <LineDetails session={session} line={current} current />}
    </div>
  );
}, isUnchanged);
