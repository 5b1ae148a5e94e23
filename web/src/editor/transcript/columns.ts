import type { CSSProperties } from "react";
import { distance } from "../model/geometry";
import { along, type Grid, type Ruling } from "../model/grid";
import { cached } from "../model/page";

/** In rem. A table that needs more room than it has scrolls sideways. */
const NARROWEST_COLUMN = 3;
const NARROWEST_TABLE = 28;

/** The columns are as wide as on the scan, as far as that leaves room to type. */
export const columnStyle = cached(({ columns }: Grid): CSSProperties => {
  const widths = columns
    .slice(1)
    .map(
      (ruling, at) =>
        distance(along(ruling, 0.5), along(columns[at] as Ruling, 0.5)) + 1,
    );
  const whole = widths.reduce((sum, width) => sum + width);
  const least = widths.map((width) =>
    Math.max(
      NARROWEST_COLUMN,
      (Math.min(NARROWEST_TABLE, 6 * widths.length) * width) / whole,
    ),
  );
  return {
    "--columns": widths
      .map((width, at) => `minmax(${least[at]}rem, ${width}fr)`)
      .join(" "),
    "--least-width": `${least.reduce((sum, width) => sum + width)}rem`,
  } as CSSProperties;
});
