/** A table's rulings, and the cells between them. The server's `table.rs` has the same rules. */
import { around, type Box, type Point } from "./geometry";

/** The straight line through two points. */
export type Ruling = readonly [Point, Point];

export type Axis = "rows" | "columns";

export interface Cell {
  row: number;
  column: number;
}

/** A cell, with how many rows and columns it takes. */
export interface Area extends Cell {
  rows: number;
  columns: number;
}

/** The rulings are in reading order, and include the outer edges. */
export interface Grid extends Record<Axis, readonly Ruling[]> {
  names: readonly string[];
  headerRows: number;
  spans: readonly Area[];
}

type StoredGrid = Record<Axis, number[][]> & Partial<Omit<Grid, Axis>>;

export const AXES: readonly Axis[] = ["rows", "columns"];
export const ACROSS = { rows: "columns", columns: "rows" } as const;

/** An older page may have a property of this name that means something else. */
export function readGrid(stored: unknown): Grid | undefined {
  const {
    rows,
    columns,
    names = [],
    headerRows = 0,
    spans = [],
  } = (stored ?? {}) as StoredGrid;
  if (
    ![rows, columns].every(
      (all) => Array.isArray(all) && all.length > 1 && all.every(Array.isArray),
    )
  )
    return undefined;
  const ruling = ([x = 0, y = 0, toX = 0, toY = 0]: number[]): Ruling => [
    { x, y },
    { x: toX, y: toY },
  ];
  return {
    rows: rows.map(ruling),
    columns: columns.map(ruling),
    names,
    headerRows,
    spans,
  };
}

export function storedGrid({
  rows,
  columns,
  names,
  headerRows,
  spans,
}: Grid): StoredGrid {
  const numbers = (ruling: Ruling): number[] =>
    ruling.flatMap(({ x, y }) => [x, y]);
  return {
    rows: rows.map(numbers),
    columns: columns.map(numbers),
    names: names.some(Boolean) ? names : undefined,
    headerRows: headerRows || undefined,
    spans: spans.length
      ? spans.map(({ row, column, rows, columns }) => ({
          row,
          column,
          rows,
          columns,
        }))
      : undefined,
  };
}

export function sameGrid(
  one: Grid | undefined,
  other: Grid | undefined,
): boolean {
  return (
    one === other ||
    JSON.stringify(one && storedGrid(one)) ===
      JSON.stringify(other && storedGrid(other))
  );
}

export function mappedGrid(grid: Grid, map: (point: Point) => Point): Grid {
  const ruling = ([from, to]: Ruling): Ruling => [map(from), map(to)];
  return {
    ...grid,
    rows: grid.rows.map(ruling),
    columns: grid.columns.map(ruling),
  };
}

export function countOf(grid: Grid, axis: Axis): number {
  return grid[axis].length - 1;
}

export function rulingOf(grid: Grid, axis: Axis, at: number): Ruling {
  return grid[axis].at(at) as Ruling;
}

export function along([from, to]: Ruling, share: number): Point {
  return {
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share,
  };
}

export function headingOf([from, to]: Ruling): Point {
  return { x: to.x - from.x, y: to.y - from.y };
}

function side(ruling: Ruling, { x, y }: Point): number {
  const [heading, [from]] = [headingOf(ruling), ruling];
  return heading.x * (y - from.y) - heading.y * (x - from.x);
}

/** How far a point lies beyond a ruling, in reading order. */
export function depthOf(
  grid: Grid,
  axis: Axis,
  ruling: Ruling,
  point: Point,
): number {
  const first = rulingOf(grid, axis, 0);
  const [own, usual] = [headingOf(ruling), headingOf(first)];
  const isSwapped = own.x * usual.x + own.y * usual.y < 0;
  const isReversed = side(first, along(rulingOf(grid, axis, -1), 0.5)) < 0;
  return (
    ((isSwapped === isReversed ? 1 : -1) * side(ruling, point)) /
    Math.hypot(own.x, own.y)
  );
}

/** A point outside falls in the nearest row or column. */
export function indexAt(grid: Grid, axis: Axis, point: Point): number {
  return grid[axis]
    .slice(1, -1)
    .filter((ruling) => depthOf(grid, axis, ruling, point) >= 0).length;
}

export function encloses(grid: Grid, point: Point): boolean {
  return AXES.every(
    (axis) =>
      depthOf(grid, axis, rulingOf(grid, axis, 0), point) >= 0 &&
      depthOf(grid, axis, rulingOf(grid, axis, -1), point) <= 0,
  );
}

export function covers(area: Area, { row, column }: Cell): boolean {
  return (
    row >= area.row &&
    row < area.row + area.rows &&
    column >= area.column &&
    column < area.column + area.columns
  );
}

export function areaOf(grid: Grid, { row, column }: Cell): Area {
  return (
    grid.spans.find((span) => covers(span, { row, column })) ?? {
      row,
      column,
      rows: 1,
      columns: 1,
    }
  );
}

export function areaAt(grid: Grid, point: Point): Area {
  return areaOf(grid, {
    row: indexAt(grid, "rows", point),
    column: indexAt(grid, "columns", point),
  });
}

export function sameCell(
  one: Cell | undefined,
  other: Cell | undefined,
): boolean {
  return one?.row === other?.row && one?.column === other?.column;
}

export function crossing(one: Ruling, other: Ruling): Point {
  const [from, to] = [side(other, one[0]), side(other, one[1])];
  return along(one, from === to ? 0 : from / (from - to));
}

export function wholeOf(grid: Grid): Area {
  return {
    row: 0,
    column: 0,
    rows: countOf(grid, "rows"),
    columns: countOf(grid, "columns"),
  };
}

export function cornersOf(
  grid: Grid,
  { row, column, rows, columns }: Area,
): Point[] {
  const corner = (down: number, across: number): Point =>
    crossing(
      rulingOf(grid, "rows", row + down),
      rulingOf(grid, "columns", column + across),
    );
  return [
    corner(0, 0),
    corner(0, columns),
    corner(rows, columns),
    corner(rows, 0),
  ];
}

/** Between the middles of its sides, so that it keeps out of its neighbours on a skewed page. */
export function boxInside(grid: Grid, area: Area): Box {
  return around(
    cornersOf(grid, area).map((corner, at, all) =>
      along([corner, all.at(at - 1) as Point], 0.5),
    ),
  );
}

/** The cell that a reader comes to next, or came from. */
export function areaAfter(
  grid: Grid,
  { row, column }: Cell,
  direction: -1 | 1,
): Area | undefined {
  const { rows, columns } = wholeOf(grid);
  for (
    let at = row * columns + column + direction;
    at >= 0 && at < rows * columns;
    at += direction
  ) {
    const cell = { row: Math.floor(at / columns), column: at % columns };
    const area = areaOf(grid, cell);
    if (sameCell(area, cell)) return area;
  }
  return undefined;
}

export function runsLeftward(grid: Grid): boolean {
  const middle = (at: number): Point =>
    along(rulingOf(grid, "columns", at), 0.5);
  const { x, y } = headingOf([middle(0), middle(-1)]);
  return -x > Math.abs(y);
}
