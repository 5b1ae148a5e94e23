import { Store } from "../../state/Store";
import { cellOf, type Table, tableOf, tablesOf } from "../model/cells";
import {
  around,
  type Box,
  centre,
  fitted,
  type Point,
  wholeCanvas,
} from "../model/geometry";
import {
  type Area,
  areaAt,
  areaOf,
  AXES,
  type Axis,
  boxInside,
  covers,
  encloses,
  type Grid,
  rulingOf,
  runsLeftward,
  wholeOf,
} from "../model/grid";
import { nameOfColumn } from "../model/describing";
import { stopIn } from "../model/rows";
import { type Grip, dragged, gripAt, stroked } from "../model/gridGestures";
import {
  type RulingPlace,
  rulingThrough,
  withoutRuling,
  withRuling,
  withRulingMoved,
} from "../model/rulings";
import { blockOf } from "../model/spans";
import { addTable, setGrid } from "../session/grids";
import type { Session } from "../session/Session";

interface State {
  /** The ruling that the arrows and Delete work on. */
  ruling?: RulingPlace;
  /** The far cell of those that are picked with Shift. */
  far?: Area;
  /** What a drag has made so far, until its release commits it. */
  dragged?: { table: Table; grid: Grid; parts: boolean };
  drawn?: Box;
}

/** Draws tables and their rulings, and picks rulings and cells. */
export class TableTool extends Store<State> {
  constructor(
    private readonly session: Session,
    private readonly reach: () => number,
  ) {
    super({});
  }

  /** The one that holds the selection, or else the page's first. */
  get table(): Table | undefined {
    const { entries, entry } = this.session;
    return tableOf(entries, entry) ?? tablesOf(entries)[0];
  }

  get ruling(): RulingPlace | undefined {
    const { ruling } = this.state;
    return ruling && this.table?.grid[ruling.axis][ruling.at] && ruling;
  }

  /** The picked cells. */
  get block(): Area | undefined {
    const {
      table,
      session: { line },
      state: { far },
    } = this;
    if (!table || line?.parent !== table.key || this.ruling) return undefined;
    const cell = cellOf(table, line);
    return blockOf(
      table.grid,
      cell,
      far && covers(wholeOf(table.grid), far) ? areaOf(table.grid, far) : cell,
    );
  }

  /** Lets go of what is picked when the selection or the tool changes, until the returned function is called. */
  follow(): () => void {
    let last = "";
    return this.session.subscribe(() => {
      const { tool, selected } = this.session.state;
      if (last !== (last = `${tool} ${selected?.key}`))
        this.set({ ruling: undefined, far: undefined });
    });
  }

  cursorAt(at: Point): string {
    return this.gripAt(at) ? "move" : "crosshair";
  }

  drag(from: Point, to: Point): void {
    const held = this.gripAt(from);
    if (held) {
      const { table, grip } = held;
      const grid = dragged(table.grid, grip, from, to);
      this.pick(table, "corner" in grip ? undefined : grip);
      return (
        grid &&
        this.set({
          dragged: {
            table,
            grid,
            parts: "axis" in grip && grip.axis === "columns",
          },
        })
      );
    }
    // A ruling may be drawn from outside its table, where a broad drag draws another table.
    const box = around([from, to]);
    const isThin = 4 * Math.min(box.w, box.h) < Math.max(box.w, box.h);
    const table =
      this.tableAt(from) ?? (isThin ? this.tableAt(centre(box)) : undefined);
    const grid = table && stroked(table.grid, [from, to]);
    this.set({
      dragged: grid && {
        table,
        grid,
        parts: grid.columns !== table.grid.columns,
      },
      drawn: table ? undefined : fitted(box, wholeCanvas(this.session.canvas)),
    });
  }

  release(): void {
    const { dragged, drawn } = this.state;
    this.set({ dragged: undefined, drawn: undefined });
    if (drawn && Math.min(drawn.w, drawn.h) > this.reach())
      addTable(this.session, drawn);
    const table = tableOf(this.session.entries, dragged?.table);
    if (dragged && table) this.commit(table, dragged.grid, dragged.parts);
  }

  click(at: Point, withShift: boolean): void {
    const held = withShift ? undefined : this.gripAt(at);
    if (held && "axis" in held.grip) return this.pick(held.table, held.grip);
    const table = this.tableAt(at);
    if (table)
      this.pickCell(
        table,
        areaAt(table.grid, at),
        withShift && table === this.table,
      );
  }

  /** Goes through the rulings of rows, then those of columns, then back to the cells. */
  chooseNext(direction: -1 | 1): void {
    const { table, ruling } = this;
    if (!table) return;
    const all = [
      undefined,
      ...AXES.flatMap((axis) =>
        table.grid[axis].map((_, at) => ({ axis, at })),
      ),
    ];
    const now = all.findIndex(
      (one) => one?.axis === ruling?.axis && one?.at === ruling?.at,
    );
    const next = all.at((now + direction) % all.length);
    this.pick(table, next);
    this.session.set({ announcement: next ? nameOfRuling(next) : "Cells" });
  }

  /** Moves the picked ruling, or with `withShift` its far end. Without one, goes to the cell beside this one. */
  onArrow(by: Point, withShift: boolean): void {
    const { table, ruling, block, session } = this;
    if (!table) return;
    const { grid } = table;
    const step = ({ x, y }: Point): Point => ({ x: x + by.x, y: y + by.y });
    if (ruling) {
      const [from, to] = rulingOf(grid, ruling.axis, ruling.at);
      const next = withRulingMoved(grid, ruling, [
        withShift ? from : step(from),
        step(to),
      ]);
      return (
        next &&
        setGrid(session, table, next, {
          subject: `ruling ${ruling.axis} ${ruling.at}`,
        })
      );
    }
    const cell =
      (withShift && this.state.far) ||
      (block && session.line && cellOf(table, session.line));
    if (!cell)
      return this.pickCell(table, areaOf(grid, { row: 0, column: 0 }), false);
    const [down, onward] = [
      Math.round(by.y),
      Math.round(runsLeftward(grid) ? -by.x : by.x),
    ];
    const beside = {
      row: cell.row + (down > 0 ? cell.rows : Math.sign(down)),
      column: cell.column + (onward > 0 ? cell.columns : Math.sign(onward)),
    };
    if (covers(wholeOf(grid), beside))
      this.pickCell(table, areaOf(grid, beside), withShift);
  }

  /** Adds a ruling through the middle of the picked cell, or of the first. */
  divide(axis: Axis): void {
    const { table, block = { row: 0, column: 0 } } = this;
    if (!table) return;
    const middle = centre(
      boxInside(table.grid, { ...block, rows: 1, columns: 1 }),
    );
    const grid = withRuling(
      table.grid,
      axis,
      rulingThrough(table.grid, axis, middle),
    );
    // It has yet to be moved to its place, so it parts no lines.
    if (grid) this.commit(table, grid, false);
  }

  removeRuling(): void {
    const { table, ruling } = this;
    const grid = table && ruling && withoutRuling(table.grid, ruling);
    if (!grid) return;
    setGrid(this.session, table, grid);
    this.set({ ruling: undefined });
  }

  /** A new ruling is picked, so that it can be put right at once. */
  private commit(table: Table, grid: Grid, parts: boolean): void {
    setGrid(this.session, table, grid, { parts });
    const axis = AXES.find((one) => grid[one].length > table.grid[one].length);
    if (axis)
      this.pick(table, {
        axis,
        at: grid[axis].findIndex(
          (ruling) => !table.grid[axis].includes(ruling),
        ),
      });
  }

  private pick(table: Table, ruling: RulingPlace | undefined): void {
    if (table.key !== this.table?.key) this.session.select({ key: table.key });
    this.set({ ruling, far: undefined });
  }

  private pickCell(table: Table, cell: Area, widens: boolean): void {
    if (widens && this.block) return this.set({ far: cell });
    this.session.goTo(
      stopIn(this.session.state.rows, table, cell),
      undefined,
      false,
    );
    this.session.set({
      announcement: `Row ${cell.row + 1}, ${nameOfColumn(table.grid, cell.column)}`,
    });
    this.set({ ruling: undefined, far: undefined });
  }

  private tableAt(at: Point): Table | undefined {
    return tablesOf(this.session.entries).findLast(({ grid }) =>
      encloses(grid, at),
    );
  }

  private gripAt(at: Point): { table: Table; grip: Grip } | undefined {
    return tablesOf(this.session.entries).flatMap((table) => {
      const grip = gripAt(table.grid, at, this.reach());
      return grip ? { table, grip } : [];
    })[0];
  }
}

export function nameOfRuling({ axis, at }: RulingPlace): string {
  return `${axis === "rows" ? "Row" : "Column"} ruling ${at + 1}`;
}
