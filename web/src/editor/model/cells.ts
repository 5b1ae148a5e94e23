/** Which cell a line is in, and the reading order that follows. The server has the same rules. */
import { withCellPoint, withParent } from "./amending";
import type { Annotation } from "./annotation";
import { type Box, centre, type Point } from "./geometry";
import {
  type Area,
  areaAt,
  type Cell,
  encloses,
  type Grid,
  sameCell,
} from "./grid";
import {
  byKey,
  cached,
  isRegion,
  type Entries,
  type Entry,
  isLine,
  linesOf,
  regionsOf,
} from "./page";

/** A region that has a grid. */
export interface Table extends Entry {
  grid: Grid;
}

export function isTable(entry: Entry | undefined): entry is Table {
  return !!entry?.grid;
}

export const tablesOf = cached((entries: Entries): readonly Table[] =>
  regionsOf(entries).filter(isTable),
);

/** The table that an entry is, or is in. */
export function tableOf(
  entries: Entries,
  entry: Entry | undefined,
): Table | undefined {
  return tablesOf(entries).find(
    ({ key }) => key === entry?.key || key === entry?.parent,
  );
}

/** Typing keeps a line's box, so it spares looking through the rulings again. */
const areasIn = cached((grid: Grid) =>
  cached((place: Point | Box): Area =>
    areaAt(grid, "w" in place ? centre(place) : place),
  ),
);

export function cellOf({ grid }: Table, line: Annotation): Area {
  return areasIn(grid)(line.cellPoint ?? line.box);
}

export function linesIn(entries: Entries, table: Table, cell?: Cell): Entries {
  return linesOf(entries).filter(
    (line) =>
      line.parent === table.key &&
      (!cell || sameCell(cellOf(table, line), cell)),
  );
}

/** A table's lines stand together, row by row. Inside a cell they keep their order. */
export function arranged(entries: Entries): Entries {
  return tablesOf(entries).reduce((all, table) => {
    const isOwn = (entry: Entry): boolean =>
      entry.parent === table.key && isLine(entry);
    const first = all.findIndex(isOwn);
    const lines = all.filter(isOwn).sort((one, other) => {
      const [a, b] = [cellOf(table, one), cellOf(table, other)];
      return a.row - b.row || a.column - b.column;
    });
    if (lines.every((line, at) => line === all[first + at])) return all;
    return [
      ...all.slice(0, first),
      ...lines,
      ...all.slice(first).filter((entry) => !isOwn(entry)),
    ];
  }, entries);
}

/** The table in its new shape takes the lines that its edges now enclose, and lets go of those that they no longer do. A region that it empties goes. */
export function withMembers(entries: Entries, table: Table): Entries {
  const old = byKey(entries).get(table.key)?.grid;
  const robbed = new Set<string | undefined>();
  const next = entries.map((entry) => {
    if (entry.key === table.key) return table;
    if (!isLine(entry)) return entry;
    const point = entry.cellPoint ?? centre(entry.box);
    const [isInside, wasInside] = [
      encloses(table.grid, point),
      !!old && encloses(old, point),
    ];
    if (entry.parent === table.key)
      return wasInside && !isInside
        ? withCellPoint(withParent(entry, undefined), undefined)
        : entry;
    // A line that was left to another region stays there.
    if (!isInside || (wasInside && entry.parent)) return entry;
    robbed.add(entry.parent);
    return withParent(entry, table.key);
  });
  const parents = new Set(next.map(({ parent }) => parent));
  return next.filter(
    (entry) =>
      !isRegion(entry) || !robbed.has(entry.key) || parents.has(entry.key),
  );
}
