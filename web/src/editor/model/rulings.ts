/** Adds, moves and removes a grid's rulings. Each function answers nothing where rulings would cross. */
import {
  type Box,
  clamp,
  distance,
  type Point,
  type Size,
  wholePoint,
} from "./geometry";
import {
  ACROSS,
  along,
  type Area,
  AXES,
  type Axis,
  countOf,
  crossing,
  depthOf,
  type Grid,
  headingOf,
  indexAt,
  mappedGrid,
  type Ruling,
  rulingOf,
  wholeOf,
  cornersOf,
} from "./grid";

export interface RulingPlace {
  axis: Axis;
  at: number;
}

/** In Canvas pixels. */
const NARROWEST = 2;
const INDEX = { rows: "row", columns: "column" } as const;

export function gridIn({ x, y, w, h }: Box): Grid {
  return {
    rows: [y, y + h].map((level) => [
      { x, y: level },
      { x: x + w, y: level },
    ]),
    columns: [x, x + w].map((edge) => [
      { x: edge, y },
      { x: edge, y: y + h },
    ]),
    names: [],
    headerRows: 0,
    spans: [],
  };
}

/** The part of a ruling that lies inside the table. */
export function stretchOf(grid: Grid, axis: Axis, ruling: Ruling): Ruling {
  const edge = (at: number): Point =>
    crossing(ruling, rulingOf(grid, ACROSS[axis], at));
  return [edge(0), edge(-1)];
}

/** Every ruling runs from edge to edge, in whole pixels of the Canvas, as a save demands. */
export function fittedGrid(grid: Grid, canvas: Size): Grid | undefined {
  const cut = (axis: Axis): Ruling[] =>
    grid[axis].map((ruling) => stretchOf(grid, axis, ruling));
  const fitted = mappedGrid(
    { ...grid, rows: cut("rows"), columns: cut("columns") },
    (point) => wholePoint(point, canvas),
  );
  return [...fitted.rows, ...fitted.columns].every(
    (ruling) => distance(...ruling) >= NARROWEST,
  )
    ? fitted
    : undefined;
}

function fitsBetween(
  grid: Grid,
  axis: Axis,
  ruling: Ruling,
  before?: Ruling,
  after?: Ruling,
): boolean {
  return stretchOf(grid, axis, ruling).every(
    (end) =>
      (!before || depthOf(grid, axis, before, end) >= NARROWEST) &&
      (!after || depthOf(grid, axis, after, end) <= -NARROWEST),
  );
}

export function withRulingMoved(
  grid: Grid,
  { axis, at }: RulingPlace,
  ruling: Ruling,
): Grid | undefined {
  return distance(...ruling) >= NARROWEST &&
    fitsBetween(grid, axis, ruling, grid[axis][at - 1], grid[axis][at + 1])
    ? { ...grid, [axis]: grid[axis].with(at, ruling) }
    : undefined;
}

/** The ruling through a point that slopes as its two neighbours do. */
export function rulingThrough(grid: Grid, axis: Axis, point: Point): Ruling {
  const at = indexAt(grid, axis, point);
  const [before, after] = [at, at + 1].map((index) =>
    stretchOf(grid, axis, rulingOf(grid, axis, index)),
  ) as [Ruling, Ruling];
  const [passed, ahead] = [
    depthOf(grid, axis, before, point),
    depthOf(grid, axis, after, point),
  ];
  const share = clamp(passed / (passed - ahead), 0, 1);
  const { x, y } = headingOf([
    along([before[0], after[0]], share),
    along([before[1], after[1]], share),
  ]);
  return stretchOf(grid, axis, [point, { x: point.x + x, y: point.y + y }]);
}

/** `map` gives the new place of each ruling of `axis` at which a span begins or ends. */
function spansAfter(
  grid: Grid,
  axis: Axis,
  map: (at: number) => number,
): Area[] {
  return grid.spans
    .map((span) => {
      const first = map(span[INDEX[axis]]);
      return {
        ...span,
        [INDEX[axis]]: first,
        [axis]: map(span[INDEX[axis]] + span[axis]) - first,
      };
    })
    .filter(({ rows, columns }) => rows * columns > 1);
}

/** It parts a row or a column. Spans, names and heading rows stay where they are on the scan. */
export function withRuling(
  grid: Grid,
  axis: Axis,
  ruling: Ruling,
): Grid | undefined {
  const parted = indexAt(grid, axis, along(stretchOf(grid, axis, ruling), 0.5));
  if (
    !fitsBetween(grid, axis, ruling, grid[axis][parted], grid[axis][parted + 1])
  )
    return undefined;
  const map = (at: number): number => (at > parted ? at + 1 : at);
  return {
    ...grid,
    [axis]: grid[axis].toSpliced(parted + 1, 0, ruling),
    names:
      axis === "columns" && parted + 1 < grid.names.length
        ? grid.names.toSpliced(parted + 1, 0, "")
        : grid.names,
    headerRows: axis === "rows" ? map(grid.headerRows) : grid.headerRows,
    spans: spansAfter(grid, axis, map),
  };
}

/** An inner ruling unites its two rows or columns. An outer one takes its row or column out of the table. */
export function withoutRuling(
  grid: Grid,
  { axis, at }: RulingPlace,
): Grid | undefined {
  const count = countOf(grid, axis);
  if (count < 2) return undefined;
  const lost = Math.min(at, count - 1);
  const map = (index: number): number => (index > lost ? index - 1 : index);
  const isInner = at > 0 && at < count;
  const names =
    isInner && !grid.names[at - 1]
      ? grid.names.toSpliced(at - 1, 1)
      : grid.names.toSpliced(lost, 1);
  return {
    ...grid,
    [axis]: grid[axis].toSpliced(at, 1),
    names: axis === "columns" ? names : grid.names,
    headerRows: axis === "rows" ? map(grid.headerRows) : grid.headerRows,
    spans: spansAfter(grid, axis, map),
  };
}

/** The rulings keep their shares of the edges, so the grid follows a skewed scan. `corner` counts as in `cornersOf`. */
export function withCornerMoved(
  grid: Grid,
  corner: number,
  to: Point,
): Grid | undefined {
  type Corners = [Point, Point, Point, Point];
  const edges = ([a, b, c, d]: Corners): Record<Axis, [Ruling, Ruling]> => ({
    rows: [
      [a, d],
      [b, c],
    ],
    columns: [
      [a, b],
      [d, c],
    ],
  });
  const corners = cornersOf(grid, wholeOf(grid));
  const [old, fresh] = [
    edges(corners as Corners),
    edges(corners.with(corner, to) as Corners),
  ];
  const carried = (axis: Axis): Ruling[] =>
    grid[axis].map((ruling) => {
      const end = (side: 0 | 1): Point => {
        const edge = old[axis][side];
        return along(
          fresh[axis][side],
          distance(edge[0], crossing(ruling, edge)) / distance(...edge),
        );
      };
      return [end(0), end(1)];
    });
  const next = { ...grid, rows: carried("rows"), columns: carried("columns") };
  // Measured in the old grid, or a table that is turned inside out would pass.
  const isInOrder = AXES.every((axis) =>
    next[axis].every((ruling, at) => {
      const before = next[axis][at - 1];
      return (
        !before || ruling.every((end) => depthOf(grid, axis, before, end) > 0)
      );
    }),
  );
  return isInOrder ? next : undefined;
}

/** For a table that is read from the other side. */
export function withColumnsReversed(grid: Grid): Grid {
  const count = countOf(grid, "columns");
  return {
    ...grid,
    columns: grid.columns.toReversed(),
    names: Array.from(
      { length: count },
      (_, at) => grid.names[count - 1 - at] ?? "",
    ),
    spans: grid.spans.map((span) => ({
      ...span,
      column: count - span.column - span.columns,
    })),
  };
}
