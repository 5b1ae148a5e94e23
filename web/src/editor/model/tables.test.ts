import { expect, test } from "vitest";
import { withGrid, withText } from "./amending";
import { readAnnotation } from "./annotation";
import { arranged, cellOf, type Table, tablesOf } from "./cells";
import { startDraft } from "./draft";
import { changed, removed, reshaped } from "./edits";
import { reduce } from "./reducer";
import { shifted } from "./shifting";
import { annotation, line, retyped, snapshot, texts } from "./fixtures";
import { areaAt, areaOf, type Axis, type Grid, type Ruling } from "./grid";
import { dragged, gripAt, stroked } from "./gridGestures";
import { type Entries, linesOf, readPage, writePage } from "./page";
import { reframing } from "./reframe";
import { rowsOf, stopAfter } from "./rows";
import {
  fittedGrid,
  gridIn,
  rulingThrough,
  withColumnsReversed,
  withoutRuling,
  withRuling,
} from "./rulings";
import { blockOf, withSpan } from "./spans";
import {
  inCell,
  lineFor,
  partedAtColumns,
  withLineInTable,
  withRowsAtLines,
  withTable,
  withTableGrid,
} from "./tables";

const { canvas } = snapshot(1);
const BOX = { x: 0, y: 0, w: 600, h: 300 };

function ruled(grid: Grid, axis: Axis, ...places: number[]): Grid {
  return places.reduce(
    (all, at) =>
      withRuling(all, axis, rulingThrough(all, axis, { x: at, y: at }))!,
    grid,
  );
}

/** Three rows of three columns. */
const GRID = ruled(ruled(gridIn(BOX), "rows", 100, 200), "columns", 200, 400);

/** A line is named after the column and the row that it stands in. */
function written(...names: string[]): Entries {
  const box = (name: string) => ({
    x: 200 * "abc".indexOf(name[0]) + 20,
    y: 100 * Number(name[1]) + 30,
    w: 100,
    h: 40,
  });
  return snapshot(
    1,
    names.map((name) => annotation(name, "line", name, box(name))),
  ).entries;
}

function tabled(entries: Entries, grid = GRID): Entries {
  const [all, region] = withTable(entries, BOX, canvas);
  return arranged(withTableGrid(all, tableIn(all, region.key), grid, canvas));
}

function tableIn(entries: Entries, key = tablesOf(entries)[0].key): Table {
  return tablesOf(entries).find((table) => table.key === key)!;
}

function cells(entries: Entries): string[] {
  const table = tableIn(entries);
  return linesOf(entries).map((one) =>
    one.parent === table.key
      ? `${cellOf(table, one).row}${cellOf(table, one).column} ${one.text}`
      : one.text,
  );
}

const pageOf = (revision: bigint, entries: Entries) =>
  readPage(writePage(snapshot(1), entries), revision, canvas);

test("a table takes the lines inside it, and reads them row by row, from either side", () => {
  const lines = written("a0", "a1", "a5", "c0", "c1");
  expect(cells(tabled(lines))).toEqual([
    "00 a0",
    "02 c0",
    "10 a1",
    "12 c1",
    "a5",
  ]);
  expect(cells(tabled(lines, withColumnsReversed(GRID)))).toEqual([
    "00 c0",
    "02 a0",
    "10 c1",
    "12 a1",
    "a5",
  ]);
});

test("it is stored as the server reads it", () => {
  const grid = withSpan(
    { ...ruled(gridIn(BOX), "columns", 200), names: ["No."] },
    { row: 0, column: 0, rows: 1, columns: 2 },
  );
  expect(JSON.parse(tableIn(tabled([], grid)).json).table).toEqual({
    rows: [
      [0, 0, 600, 0],
      [0, 300, 600, 300],
    ],
    columns: [
      [0, 0, 0, 300],
      [200, 0, 200, 300],
      [600, 0, 600, 300],
    ],
    names: ["No."],
    spans: [{ row: 0, column: 0, rows: 1, columns: 2 }],
  });
});

test("an edge that is moved lets go of lines and takes others, and a removed table leaves them", () => {
  const entries = tabled(written("a0", "a2", "a3"));
  const table = tableIn(entries);
  const withBottom = (y: number) =>
    withTableGrid(
      entries,
      table,
      fittedGrid(
        dragged(GRID, { axis: "rows", at: 3 }, { x: 0, y: 300 }, { x: 0, y })!,
        canvas,
      )!,
      canvas,
    );
  expect(cells(withBottom(210))).toEqual(["00 a0", "a2", "a3"]);
  expect(cells(reshaped(entries, table, { ...BOX, h: 420 }))).toEqual([
    "00 a0",
    "10 a2",
    "20 a3",
  ]);
  expect(cells(withBottom(400))).toEqual(["00 a0", "20 a2", "20 a3"]);
  expect(removed(entries, table).map(({ parent }) => parent)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("a ruling cannot pass its neighbour, nor a corner turn the table inside out", () => {
  const drag = (from: { x: number; y: number }, to: typeof from) =>
    dragged(GRID, gripAt(GRID, from, 5)!, from, to);
  expect(drag({ x: 202, y: 50 }, { x: 302, y: 50 })?.columns[1][0].x).toBe(300);
  expect(drag({ x: 202, y: 50 }, { x: 450, y: 50 })).toBeUndefined();
  expect(drag({ x: 600, y: 100 }, { x: 600, y: 130 })?.rows[1]).toEqual([
    { x: 0, y: 100 },
    { x: 600, y: 130 },
  ]);
  expect(drag({ x: 600, y: 0 }, { x: 600, y: 30 })?.rows[1][1]).toEqual({
    x: 600,
    y: 120,
  });
  expect(drag({ x: 600, y: 0 }, { x: 600, y: 400 })).toBeUndefined();
});

test("a short stroke adds a ruling that slopes as its neighbours do, and a long one as it was drawn", () => {
  const added = (...stroke: Ruling) =>
    fittedGrid(stroked(GRID, stroke)!, canvas)!;
  expect(added({ x: 280, y: 45 }, { x: 320, y: 55 }).rows[1]).toEqual([
    { x: 0, y: 50 },
    { x: 600, y: 50 },
  ]);
  expect(added({ x: 90, y: 0 }, { x: 110, y: 300 }).columns[1]).toEqual([
    { x: 90, y: 0 },
    { x: 110, y: 300 },
  ]);
});

test("names, headings and spans keep their places when rulings come and go", () => {
  const grid = withSpan(
    { ...GRID, names: ["A", "B", "C"], headerRows: 1 },
    { row: 1, column: 1, rows: 1, columns: 2 },
  );
  const finer = ruled(ruled(grid, "columns", 100, 500), "rows", 50);
  expect(finer).toMatchObject({
    names: ["A", "", "B", "C"],
    headerRows: 2,
    spans: [{ row: 2, column: 2, rows: 1, columns: 3 }],
  });
  expect(withoutRuling(grid, { axis: "columns", at: 2 })).toMatchObject({
    names: ["A", "B"],
    spans: [],
  });
  expect(withoutRuling(grid, { axis: "columns", at: 0 })).toMatchObject({
    names: ["B", "C"],
    spans: [{ column: 0, columns: 2 }],
  });
  expect(withoutRuling(grid, { axis: "rows", at: 0 })).toMatchObject({
    headerRows: 0,
    spans: [{ row: 0 }],
  });
  expect(withoutRuling(gridIn(BOX), { axis: "rows", at: 0 })).toBeUndefined();
  const cell = (row: number, column: number) => areaOf(grid, { row, column });
  expect(blockOf(grid, cell(0, 0), cell(2, 1))).toEqual({
    row: 0,
    column: 0,
    rows: 3,
    columns: 3,
  });
  expect(areaAt(grid, { x: 590, y: 150 })).toEqual(grid.spans[0]);
});

test("a line is parted between the words of different columns, and stays the model's", () => {
  const entries = tabled(
    snapshot(1, line("a", "one two three four five")).entries,
  );
  const parted = partedAtColumns(
    entries,
    tableIn(entries),
    canvas,
    () => true,
    () => true,
  );
  expect(cells(parted)).toEqual(["00 one two", "01 three four", "02 five"]);
  expect(linesOf(parted).map(({ modelReading }) => modelReading)).toEqual(
    texts(parted),
  );
});

test("rows begin at the lines of one column, and asking again adds none", () => {
  const entries = tabled(
    written("a0", "a2", "b0", "b1", "b2"),
    ruled(gridIn(BOX), "columns", 200),
  );
  const ruledOff = (all: Entries) =>
    arranged(
      withTableGrid(
        all,
        tableIn(all),
        withRowsAtLines(all, tableIn(all), 0),
        canvas,
      ),
    );
  expect(cells(ruledOff(entries))).toEqual([
    "00 a0",
    "01 b0",
    "01 b1",
    "10 a2",
    "11 b2",
  ]);
  expect(tableIn(ruledOff(ruledOff(entries))).grid).toEqual(
    tableIn(ruledOff(entries)).grid,
  );
});

test("the caret goes from cell to cell, into empty ones, over spans, and out of the table", () => {
  const entries = tabled(
    written("a0", "b0", "c2", "a5"),
    withSpan(GRID, { row: 1, column: 0, rows: 2, columns: 2 }),
  );
  const rows = rowsOf(linesOf(entries), entries);
  function walk(
    key: string,
    direction: -1 | 1,
    by: "line" | "column" | "cell",
  ): string[] {
    const stops = [];
    for (let at = entries.find((one) => one.key === key)!; ;) {
      const stop = stopAfter(rows, at, direction, by);
      if (!stop) return stops;
      stops.push(
        "line" in stop ? stop.line.text : `${stop.cell.row}${stop.cell.column}`,
      );
      at =
        "line" in stop
          ? stop.line
          : lineFor(entries, stop.table, stop.cell, canvas);
    }
  }
  expect(walk("a0", 1, "line")).toEqual(["b0", "02", "10", "12", "c2", "a5"]);
  expect(walk("a5", -1, "line")).toEqual(["c2", "12", "10", "02", "b0", "a0"]);
  expect(walk("b0", 1, "column")).toEqual(["10", "a5"]);
  expect(walk("b0", 1, "cell")).toEqual(["02", "10", "12", "c2"]);
});

test("a line typed into an empty cell takes its place in the order, and undoes as one step", () => {
  const base = pageOf(1n, tabled(written("a0", "c2")));
  const made = withText(
    lineFor(
      base.entries,
      tableIn(base.entries),
      areaOf(GRID, { row: 1, column: 1 }),
      canvas,
    ),
    "new",
  );
  const draft = reduce(startDraft(base), {
    type: "edit",
    entries: withLineInTable(base.entries, made),
  });
  expect(cells(draft.entries)).toEqual(["00 a0", "11 new", "22 c2"]);
  expect(reduce(draft, { type: "undo" }).entries).toEqual(base.entries);
});

test("a line can belong to another cell than its box says, until that is dragged; a line outside passes the table whole", () => {
  const entries = tabled(written("a0", "c2", "a5"));
  const moved = changed(entries, "a0", (one) =>
    inCell(tableIn(entries), one, areaOf(GRID, { row: 0, column: 1 }), canvas),
  );
  expect(cells(moved)[0]).toBe("01 a0");
  expect(
    cells(reshaped(moved, { key: "a0" }, { x: 10, y: 130, w: 100, h: 40 }))[0],
  ).toBe("10 a0");
  expect(cells(shifted(entries, { key: "a5" }, -1))).toEqual([
    "a5",
    "00 a0",
    "22 c2",
  ]);
});

test("my rulings meet a colleague's text without a question, and their rulings with one", () => {
  const base = pageOf(1n, tabled(written("a0", "b0", "a1", "b1")));
  const regridded = (grid: Grid) =>
    changed(base.entries, tableIn(base.entries).key, (table) =>
      withGrid(table, grid),
    );
  const draft = reduce(startDraft(base), {
    type: "edit",
    entries: regridded(withoutRuling(GRID, { axis: "rows", at: 1 })!),
  });
  const meet = (theirs: Entries) =>
    reduce(draft, { type: "remote", snapshot: pageOf(2n, theirs) });
  const merged = meet(retyped(base.entries, "a1", "theirs"));
  expect([cells(merged.entries), merged.conflicts.size]).toEqual([
    ["00 a0", "00 theirs", "01 b0", "01 b1"],
    0,
  ]);
  expect(meet(regridded(ruled(GRID, "rows", 250))).conflicts.size).toBe(1);
});

test("every line keeps its cell when the page is turned", () => {
  const entries = tabled(written("a0", "c0", "b1", "a2"));
  const moved = changed(entries, "a2", (one) =>
    inCell(tableIn(entries), one, areaOf(GRID, { row: 2, column: 2 }), canvas),
  );
  for (const quarterTurns of [1, 2, 3]) {
    const frame = {
      ...canvas,
      quarterTurns,
      ...(quarterTurns % 2
        ? { width: canvas.height, height: canvas.width }
        : {}),
    };
    const turned = moved.map(
      reframing(canvas, [], { ...snapshot(2), canvas: frame }),
    );
    expect(
      cells(
        turned.map(({ json }) => ({
          ...readAnnotation(json, frame),
          words: [],
        })),
      ),
    ).toEqual(cells(moved));
  }
});
