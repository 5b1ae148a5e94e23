import { CopyPlus, Table2 } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Button } from "../../theme";
import type { Editing } from "../command";
import { COMMANDS, run } from "../commands";
import { isComposing } from "../keys";
import { cellOf, linesIn, type Table } from "../model/cells";
import { sizeOf } from "../model/describing";
import { areaOf, countOf } from "../model/grid";
import { stopIn } from "../model/rows";
import { nameColumn } from "../session/grids";

/** A table's actions, and the names of its columns, which stay in sight above its rows. */
export const TableHead = memo(function TableHead({
  editing,
  table,
  position,
  measure,
}: {
  editing: Editing;
  table: Table;
  position: number;
  measure: (element: HTMLElement | null) => void;
}): ReactNode {
  const { session } = editing;
  const { grid, key } = table;
  const columns = countOf(grid, "columns");
  const headings = grid.headerRows
    ? linesIn(session.entries, table).filter(
        (line) => cellOf(table, line).row < grid.headerRows,
      )
    : [];
  const headingOf = (column: number): string =>
    headings
      .filter((line) => cellOf(table, line).column === column)
      .map(({ text }) => text)
      .join(" ");
  return (
    <div ref={measure} data-index={position} className="table-head">
      <div className="about" dir="ltr">
        <span className="muted truncate">Table, {sizeOf(grid)}</span>
        {session.rights.edit && (
          <Button
            variant="quiet"
            icon={Table2}
            onClick={() => (
              session.select({ key }),
              run(COMMANDS.tableTool, editing)
            )}
          >
            Rulings
          </Button>
        )}
        {session.rights.edit && session.review && (
          <Button
            variant="quiet"
            icon={CopyPlus}
            title="Carry the grid to other pages"
            onClick={() =>
              session.set({ dialog: { name: "carry", table: key } })
            }
          >
            Carry…
          </Button>
        )}
      </div>
      <div className="cells">
        <span />
        {Array.from({ length: columns }, (_, column) => (
          <input
            key={column}
            aria-label={`Name of column ${column + 1}`}
            title={grid.names[column]}
            placeholder={headingOf(column) || "Name"}
            dir="auto"
            maxLength={200}
            autoComplete="off"
            spellCheck={false}
            readOnly={!session.rights.edit}
            value={grid.names[column] ?? ""}
            onChange={(event) =>
              nameColumn(session, table, column, event.target.value)
            }
            onKeyDown={(event) => {
              if (
                !["Enter", "ArrowDown"].includes(event.key) ||
                isComposing(event.nativeEvent)
              )
                return;
              event.preventDefault();
              const next =
                event.key === "Enter" && event.currentTarget.nextElementSibling;
              if (next instanceof HTMLInputElement) return next.focus();
              const cell = {
                row: Math.min(grid.headerRows, countOf(grid, "rows") - 1),
                column: event.key === "Enter" ? 0 : column,
              };
              session.goTo(
                stopIn(session.state.rows, table, areaOf(grid, cell)),
              );
            }}
          />
        ))}
      </div>
    </div>
  );
});
