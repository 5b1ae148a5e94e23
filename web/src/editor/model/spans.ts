/** Cells that take more than one row or column. */
import type { Area, Grid } from "./grid";

function meet(one: Area, other: Area): boolean {
  return (
    one.row < other.row + other.rows &&
    other.row < one.row + one.rows &&
    one.column < other.column + other.columns &&
    other.column < one.column + one.columns
  );
}

function united(one: Area, other: Area): Area {
  const [row, column] = [
    Math.min(one.row, other.row),
    Math.min(one.column, other.column),
  ];
  return {
    row,
    column,
    rows: Math.max(one.row + one.rows, other.row + other.rows) - row,
    columns:
      Math.max(one.column + one.columns, other.column + other.columns) - column,
  };
}

/** The least block that holds both, and cuts no span. */
export function blockOf(grid: Grid, one: Area, other: Area): Area {
  const block = united(one, other);
  const grown = grid.spans
    .filter((span) => meet(span, block))
    .reduce(united, block);
  return grown.rows === block.rows && grown.columns === block.columns
    ? block
    : blockOf(grid, grown, grown);
}

export function withoutSpans(grid: Grid, block: Area): Grid {
  return { ...grid, spans: grid.spans.filter((span) => !meet(span, block)) };
}

export function withSpan(grid: Grid, block: Area): Grid {
  const spans = [...withoutSpans(grid, block).spans, block];
  return {
    ...grid,
    spans: spans.sort(
      (one, other) => one.row - other.row || one.column - other.column,
    ),
  };
}
