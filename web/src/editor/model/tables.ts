/** What a person can do to a table and its lines. */
import {
  withCellPoint,
  withDirection,
  withGrid,
  withKind,
  withModelReading,
} from "./amending";
import { type Canvas, newAnnotation } from "./annotation";
import { aligned } from "./align";
import { cellOf, linesIn, type Table, withMembers } from "./cells";
import { directionOf } from "./flow";
import {
  around,
  type Box,
  centre,
  clamp,
  fitted,
  grown,
  type Point,
  sameBox,
  wholeCanvas,
  wholePoint,
} from "./geometry";
import {
  type Area,
  areaAt,
  boxInside,
  cornersOf,
  depthOf,
  encloses,
  type Grid,
  headingOf,
  indexAt,
  rulingOf,
  sameCell,
  wholeOf,
} from "./grid";
import { type Entries, type Entry, isLine, linesOf } from "./page";
import {
  gridIn,
  rulingThrough,
  withColumnsReversed,
  withRuling,
} from "./rulings";
import { halvesOf, partsOf } from "./split";
import { withShape } from "./target";

/** Its box goes round its rulings. */
export function withTableGrid(
  entries: Entries,
  region: Entry,
  grid: Grid,
  canvas: Canvas,
): Entries {
  const boxOf = (one: Grid): Box =>
    fitted(around(cornersOf(one, wholeOf(one))), wholeCanvas(canvas));
  const isAsLarge = region.grid && sameBox(boxOf(region.grid), boxOf(grid));
  const table = withGrid(
    isAsLarge ? region : withShape(region, { box: boxOf(grid) }, canvas),
    grid,
  );
  return withMembers(entries, { ...table, grid });
}

/** One cell, to be parted by rulings. It is read from the side that most of its lines are. */
export function withTable(
  entries: Entries,
  box: Box,
  canvas: Canvas,
): [Entries, Entry] {
  const region = {
    ...withKind(newAnnotation("block", box, canvas), "table"),
    words: [],
  };
  const grid = gridIn(box);
  const lines = linesOf(entries).filter((line) =>
    encloses(grid, centre(line.box)),
  );
  const lettered = lines.filter(({ text }) => /\p{L}/u.test(text));
  const leftward = lettered.filter((line) => directionOf(line) === "rtl");
  const next = lines[0] ?? linesOf(entries).find((line) => line.box.y > box.y);
  return [
    withTableGrid(
      entries.toSpliced(
        next ? entries.indexOf(next) : entries.length,
        0,
        region,
      ),
      region,
      2 * leftward.length > lettered.length ? withColumnsReversed(grid) : grid,
      canvas,
    ),
    region,
  ];
}

/** The line that typing in an empty cell makes. It runs as the table's lines do, if all have one direction set. */
export function lineFor(
  entries: Entries,
  table: Table,
  cell: Area,
  canvas: Canvas,
): Entry {
  const room = boxInside(table.grid, cell);
  const box = fitted(
    grown(room, -Math.min(room.w, room.h) / 10),
    wholeCanvas(canvas),
  );
  const [direction, ...others] = new Set(
    linesIn(entries, table).map((line) => line.direction),
  );
  const line = withDirection(
    { ...newAnnotation("line", box, canvas, table.key), words: [] },
    others.length ? undefined : direction,
  );
  return inCell(table, line, cell, canvas);
}

/** The draft sorts it into its row. */
export function withLineInTable(entries: Entries, line: Entry): Entries {
  const last = entries.findLastIndex(({ parent }) => parent === line.parent);
  return entries.toSpliced(
    (last < 0 ? entries.findIndex(({ key }) => key === line.parent) : last) + 1,
    0,
    line,
  );
}

/** The line belongs to this cell, wherever its box is. */
export function inCell(
  table: Table,
  line: Entry,
  cell: Area,
  canvas: Canvas,
): Entry {
  const free = withCellPoint(line, undefined);
  return sameCell(cellOf(table, free), cell)
    ? free
    : withCellPoint(
        line,
        wholePoint(centre(boxInside(table.grid, cell)), canvas),
      );
}

/** Parts the chosen lines between words that stand in different cells of a row. What a model wrote stays the model's. */
export function partedAtColumns(
  entries: Entries,
  table: Table,
  canvas: Canvas,
  isChosen: (line: Entry) => boolean,
  isModels: (line: Entry) => boolean,
): Entries {
  function parted(line: Entry): Entry[] {
    const parts = partsOf(aligned(line, canvas));
    const columns = parts.map(
      ({ box }) => areaAt(table.grid, centre(box)).column,
    );
    const cut = parts[columns.findIndex((column) => column !== columns[0])];
    const halves = cut && halvesOf(line, cut.start, canvas);
    return halves ? [halves[0], ...parted(halves[1])] : [line];
  }
  return entries.flatMap((entry) => {
    const parts =
      entry.parent === table.key &&
      isLine(entry) &&
      !entry.cellPoint &&
      isChosen(entry)
        ? parted(entry)
        : [];
    if (parts.length < 2) return entry;
    return isModels(entry)
      ? parts.map((part) => withModelReading(part, part.text))
      : parts;
  });
}

/** Rules a row off above each line of a column, as a register's numbers or names begin its entries. */
export function withRowsAtLines(
  entries: Entries,
  table: Table,
  column: number,
): Grid {
  const { x, y } = headingOf(rulingOf(table.grid, "rows", 0));
  const written = linesIn(entries, table).filter(({ text }) => text.trim());
  const beginnings = written.filter((line) => {
    const cell = cellOf(table, line);
    return cell.column === column && cell.row >= table.grid.headerRows;
  });
  const heights = Float64Array.from(beginnings, ({ box }) =>
    Math.abs(x) >= Math.abs(y) ? box.h : box.w,
  ).sort();
  const height = heights[heights.length >> 1] ?? 0;
  const middles = written.map(({ box }) => centre(box));
  return beginnings.reduce((grid, { box }) => {
    const middle = centre(box);
    const top = rulingOf(grid, "rows", indexAt(grid, "rows", middle));
    const level = rulingThrough(grid, "rows", middle);
    const above = middles
      .filter((other) => depthOf(grid, "rows", top, other) >= 0)
      .map((other) => -depthOf(grid, "rows", level, other))
      .filter((away) => away > height / 2);
    // Nothing is written above it in its row, so it begins that already.
    if (!above.length) return grid;
    const back = clamp(Math.min(...above) / 2, height / 2, height);
    const depth = (point: Point): number => depthOf(grid, "rows", level, point);
    const place = {
      x: middle.x - back * depth({ ...middle, x: middle.x + 1 }),
      y: middle.y - back * depth({ ...middle, y: middle.y + 1 }),
    };
    return withRuling(grid, "rows", rulingThrough(grid, "rows", place)) ?? grid;
  }, table.grid);
}
