/** What a drag on a grid does. */
import { distance, least, type Point } from "./geometry";
import {
  ACROSS,
  along,
  AXES,
  cornersOf,
  depthOf,
  type Grid,
  headingOf,
  type Ruling,
  rulingOf,
  wholeOf,
} from "./grid";
import {
  type RulingPlace,
  rulingThrough,
  stretchOf,
  withCornerMoved,
  withRuling,
  withRulingMoved,
} from "./rulings";

/** A corner of the table, a whole ruling, or one of its ends. */
export type Grip = { corner: number } | (RulingPlace & { end?: number });

export function gripAt(
  grid: Grid,
  point: Point,
  reach: number,
): Grip | undefined {
  const corner = cornersOf(grid, wholeOf(grid)).findIndex(
    (one) => distance(one, point) <= 2 * reach,
  );
  if (corner >= 0) return { corner };
  const near = AXES.flatMap((axis) => {
    const beyond = (at: number): number =>
      depthOf(grid, ACROSS[axis], rulingOf(grid, ACROSS[axis], at), point);
    if (beyond(0) < -reach || beyond(-1) > reach) return [];
    return grid[axis].flatMap((ruling, at) => {
      const away = Math.abs(depthOf(grid, axis, ruling, point));
      const end = stretchOf(grid, axis, ruling).findIndex(
        (one) => distance(one, point) <= reach,
      );
      return away > reach
        ? []
        : {
            grip: { axis, at, end: end < 0 ? undefined : end },
            away: end < 0 ? away : -1,
          };
    });
  });
  return least(near, ({ away }) => away)?.grip;
}

export function dragged(
  grid: Grid,
  grip: Grip,
  from: Point,
  to: Point,
): Grid | undefined {
  if ("corner" in grip) return withCornerMoved(grid, grip.corner, to);
  const [first, last] = stretchOf(
    grid,
    grip.axis,
    rulingOf(grid, grip.axis, grip.at),
  );
  const moved = ({ x, y }: Point): Point => ({
    x: x + to.x - from.x,
    y: y + to.y - from.y,
  });
  return withRulingMoved(grid, grip, [
    grip.end === 1 ? first : moved(first),
    grip.end === 0 ? last : moved(last),
  ]);
}

/** Adds the ruling that a stroke stands for. A short stroke gives its place, and only a long one its slope. */
export function stroked(grid: Grid, stroke: Ruling): Grid | undefined {
  const { x, y } = headingOf(stroke);
  const axis = least(AXES, (one) => {
    const usual = headingOf(rulingOf(grid, one, 0));
    return Math.abs(x * usual.y - y * usual.x) / Math.hypot(usual.x, usual.y);
  });
  if (!axis) return undefined;
  const parallel = rulingThrough(grid, axis, along(stroke, 0.5));
  const isLong = 2 * distance(...stroke) > distance(...parallel);
  return (
    (isLong && withRuling(grid, axis, stretchOf(grid, axis, stroke))) ||
    withRuling(grid, axis, parallel)
  );
}
