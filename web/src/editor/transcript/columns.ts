import type { CSSProperties } from "react";
import { cellOf, linesIn, type Table } from "../model/cells";
import { clamp, distance } from "../model/geometry";
import { along, type Grid, type Ruling } from "../model/grid";
import { cached, type Entries } from "../model/page";

/** In rem. A table that needs more room than it has scrolls sideways. */
const [NARROWEST_COLUMN, LONGEST_WORD, NARROWEST_TABLE] = [2.75, 6.5, 28];
const [LETTER, PADDING] = [0.5, 0.75];

/** Each column's share of the table's width on the scan. */
export const sharesOf = cached(({ columns }: Grid): number[] => {
  const widths = columns
    .slice(1)
    .map(
      (ruling, at) =>
        distance(along(ruling, 0.5), along(columns[at] as Ruling, 0.5)) + 1,
    );
  const whole = widths.reduce((sum, width) => sum + width);
  return widths.map((width) => width / whole);
});

/** Worked out once for a grid, so that nothing moves while a person types. */
const styles = new WeakMap<Grid, CSSProperties>();

/** The columns are as wide as on the scan, as far as that leaves room for their words. */
export function columnStyle(entries: Entries, table: Table): CSSProperties {
  const known = styles.get(table.grid);
  if (known) return known;
  const shares = sharesOf(table.grid);
  const least = shares.map((share) =>
    Math.max(
      NARROWEST_COLUMN,
      Math.min(NARROWEST_TABLE, 6 * shares.length) * share,
    ),
  );
  for (const line of linesIn(entries, table)) {
    const { row, column, columns } = cellOf(table, line);
    const letters = line.text
      .split(" ")
      .reduce((most, word) => Math.max(most, word.length), 0);
    if (columns === 1 && row >= table.grid.headerRows)
      least[column] = Math.max(
        least[column] ?? 0,
        clamp(letters * LETTER + PADDING, 0, LONGEST_WORD),
      );
  }
  const style = {
    "--columns": shares
      .map((share, at) => `minmax(${least[at]}rem, ${1000 * share}fr)`)
      .join(" "),
    "--least-width": `${least.reduce((sum, width) => sum + width)}rem`,
  } as CSSProperties;
  styles.set(table.grid, style);
  return style;
}
