import type { ReactNode } from "react";
import { useStore } from "../../state/Store";
import { cellOf, tableOf, tablesOf } from "../model/cells";
import { boxPath, dotsAt, formatPoints } from "../model/geometry";
import {
  ACROSS,
  type Area,
  AXES,
  cornersOf,
  countOf,
  crossing,
  type Grid,
  rulingOf,
  wholeOf,
} from "../model/grid";
import { cached } from "../model/page";
import { stretchOf } from "../model/rulings";
import type { Session } from "../session/Session";
import type { TableTool } from "./TableTool";

function areaPath(grid: Grid, area: Area): string {
  return `M${formatPoints(cornersOf(grid, area))}z`;
}

/** A ruling stops where a cell spans it. */
const gridPath = cached((grid: Grid): string =>
  AXES.flatMap((axis) => {
    const [index, other] =
      axis === "rows"
        ? (["row", "column"] as const)
        : (["column", "row"] as const);
    const across = ACROSS[axis];
    return grid[axis].map((ruling, at) => {
      const breaks = grid.spans
        .filter((span) => span[index] < at && at < span[index] + span[axis])
        .flatMap((span) => [span[other], span[other] + span[across]])
        .sort((one, next) => one - next);
      return [0, ...breaks, countOf(grid, across)]
        .map(
          (stop, step) =>
            (step % 2 ? "L" : "M") +
            formatPoints([crossing(ruling, rulingOf(grid, across, stop))]),
        )
        .join("");
    });
  }).join(""),
);

/** The tables' rulings, with the current cell, and with what the table tool has picked. */
export function Grids({
  session,
  tool,
}: {
  session: Session;
  tool: TableTool;
}): ReactNode {
  const { dragged, drawn } = useStore(tool, (state) => state);
  const isInHand = useStore(session, (view) => view).tool === "table";
  const { entries, line } = session;
  const grids = tablesOf(entries).map(({ key, grid }) =>
    key === dragged?.table.key ? dragged.grid : grid,
  );
  const table = isInHand ? tool.table : tableOf(entries, line);
  const grid = dragged?.grid ?? table?.grid;
  const block = isInHand ? tool.block : table && line && cellOf(table, line);
  const { ruling } = tool;
  const isAdding = AXES.some(
    (axis) => grid?.[axis].length !== table?.grid[axis].length,
  );
  const ends =
    grid && ruling && !isAdding
      ? stretchOf(grid, ruling.axis, rulingOf(grid, ruling.axis, ruling.at))
      : [];
  const dots = isInHand
    ? dotsAt([...grids.flatMap((one) => cornersOf(one, wholeOf(one))), ...ends])
    : "";
  return (
    <>
      <path
        className="heading-rows"
        d={grids
          .map((one) =>
            areaPath(one, { ...wholeOf(one), rows: one.headerRows }),
          )
          .join("")}
      />
      {table && block && (
        <path className="cell" d={areaPath(table.grid, block)} />
      )}
      <path
        className="rulings"
        d={grids.map(gridPath).join("") + (drawn ? boxPath(drawn) : "")}
      />
      {ends.length > 0 && (
        <path className="chosen-ruling" d={`M${formatPoints(ends)}`} />
      )}
      <path className="handle-rims" d={dots} />
      <path className="handles" d={dots} />
    </>
  );
}
