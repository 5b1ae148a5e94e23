import {
  ArrowLeftRight,
  BetweenHorizontalStart,
  BetweenVerticalStart,
  CopyPlus,
  ListOrdered,
  PanelTop,
  Scissors,
  Table2,
  TableCellsMerge,
  TableCellsSplit,
  Trash2,
} from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "../../state/Store";
import { Button, IconButton, Menu, MenuItem } from "../../theme";
import type { Editing } from "../command";
import { nameOfColumn } from "../model/describing";
import { regionOf, removed } from "../model/edits";
import { type Box, union, wholeCanvas } from "../model/geometry";
import { areaOf, type Grid } from "../model/grid";
import { withColumnsReversed } from "../model/rulings";
import { withoutSpans, withSpan } from "../model/spans";
import { withRowsAtLines } from "../model/tables";
import { addTable, partLines, setGrid } from "../session/grids";
import { nameOfRuling, type TableTool } from "./TableTool";

/** Under the scan while the table tool is in hand. */
export function TableBar({
  editing,
  tool,
}: {
  editing: Editing;
  tool: TableTool;
}): ReactNode {
  const { session } = editing;
  const { lines } = useStore(session, (view) => view);
  useStore(tool, (state) => state);
  const { table, ruling, block } = tool;
  const onScan = (action: () => void) => () => {
    action();
    editing.viewer()?.focus();
  };
  if (!table) {
    const region = session.entry && regionOf(session.entries, session.entry);
    const around = (): Box =>
      region?.kind === "table"
        ? region.box
        : lines.length
          ? union(lines.map(({ box }) => box))
          : wholeCanvas(session.canvas);
    return (
      <div className="floating selection" role="group" aria-label="Table">
        <span className="muted advice">Drag a box around the table.</span>
        <Button onClick={onScan(() => addTable(session, around()))}>
          {region?.kind === "table" ? "Use this region" : "Use the whole page"}
        </Button>
      </div>
    );
  }
  const { grid } = table;
  const set = (next: () => Grid) =>
    onScan(() => setGrid(session, table, next()));
  const first = block && areaOf(grid, block);
  const isOneCell =
    first?.rows === block?.rows && first?.columns === block?.columns;
  const headerRows = block && block.row + block.rows;
  return (
    <div className="floating selection" role="group" aria-label="Table">
      <span className="muted advice">
        {ruling
          ? `${nameOfRuling(ruling)}: drag it, or an end.`
          : "Draw a short stroke to add a ruling."}
      </span>
      <span className="buttons">
        <IconButton
          icon={BetweenHorizontalStart}
          label="Add a row"
          onClick={onScan(() => tool.divide("rows"))}
        />
        <IconButton
          icon={BetweenVerticalStart}
          label="Add a column"
          onClick={onScan(() => tool.divide("columns"))}
        />
        <IconButton
          icon={Trash2}
          label="Remove the ruling"
          keys="Delete"
          disabled={!ruling}
          onClick={onScan(() => tool.removeRuling())}
        />
        {block && isOneCell && block.rows * block.columns > 1 ? (
          <IconButton
            icon={TableCellsSplit}
            label="Part the spanning cell"
            onClick={set(() => withoutSpans(grid, block))}
          />
        ) : (
          <IconButton
            icon={TableCellsMerge}
            label="Span the cells"
            keys="pick them with Shift"
            disabled={isOneCell}
            onClick={block && set(() => withSpan(grid, block))}
          />
        )}
        <Menu label="Actions on the table" icon={Table2} text="Table">
          <MenuItem
            icon={ListOrdered}
            disabled={!block}
            onSelect={set(() =>
              block
                ? withRowsAtLines(session.entries, table, block.column)
                : grid,
            )}
          >
            <span className="truncate">
              Begin a row at each line of{" "}
              {block ? (
                <bdi>{nameOfColumn(grid, block.column)}</bdi>
              ) : (
                "a picked cell’s column"
              )}
            </span>
          </MenuItem>
          <MenuItem
            icon={PanelTop}
            disabled={!headerRows}
            onSelect={set(() => ({ ...grid, headerRows: headerRows ?? 0 }))}
          >
            The headings end with the picked row
          </MenuItem>
          {grid.headerRows > 0 && (
            <MenuItem
              icon={PanelTop}
              onSelect={set(() => ({ ...grid, headerRows: 0 }))}
            >
              No rows are headings
            </MenuItem>
          )}
          <MenuItem
            icon={Scissors}
            onSelect={onScan(() => partLines(session, table))}
          >
            Part every line at the columns
          </MenuItem>
          <MenuItem
            icon={ArrowLeftRight}
            onSelect={set(() => withColumnsReversed(grid))}
          >
            Read the columns from the other side
          </MenuItem>
          <hr />
          {session.review && (
            <MenuItem
              icon={CopyPlus}
              onSelect={() =>
                session.set({ dialog: { name: "carry", table: table.key } })
              }
            >
              Carry to other pages…
            </MenuItem>
          )}
          <MenuItem
            icon={Trash2}
            onSelect={onScan(() =>
              session.edit(removed(session.entries, table)),
            )}
          >
            Remove the grid, and keep the lines
          </MenuItem>
        </Menu>
      </span>
    </div>
  );
}
