/** Outlines and baselines, point by point. */
import type { Canvas, Key } from "./annotation";
import { changed, reshaped } from "./edits";
import {
  around,
  corners,
  distance,
  fitted,
  least,
  type Point,
  type Shape,
  wholeCanvas,
} from "./geometry";
import type { Entries } from "./page";
import { withShape } from "./target";

export type PathName = "outline" | "baseline";

export interface Path {
  name: PathName;
  points: readonly Point[];
}

/** One point of a path. */
export interface Vertex extends Path {
  at: number;
}

export const FEWEST_POINTS = { outline: 3, baseline: 2 };

/** A shape that has no outline starts from the corners of its box. */
export function pathsOf({ box, outline, baseline }: Shape): Path[] {
  return [
    { name: "outline", points: outline ?? corners(box) },
    { name: "baseline", points: baseline ?? [] },
  ];
}

/** The middle of the stretch behind each point. */
export function middles({ name, points }: Path): Point[] {
  return points.flatMap(({ x, y }, at) => {
    const next = points[at + 1] ?? (name === "outline" ? points[0] : undefined);
    return next
      ? { x: Math.round((x + next.x) / 2), y: Math.round((y + next.y) / 2) }
      : [];
  });
}

/** The point within `reach`. Failing that, a new one in the middle of a stretch. */
export function vertexAt(
  shape: Shape,
  place: Point,
  reach: number,
): Vertex | undefined {
  const nearest = (find: (path: Path) => readonly Point[]) =>
    least(
      pathsOf(shape)
        .flatMap((path) => find(path).map((point, at) => ({ path, point, at })))
        .filter(({ point }) => distance(point, place) <= reach),
      ({ point }) => distance(point, place),
    );
  const old = nearest(({ points }) => points);
  if (old) return { ...old.path, at: old.at };
  const added = nearest(middles);
  return (
    added && {
      ...added.path,
      points: added.path.points.toSpliced(added.at + 1, 0, added.point),
      at: added.at + 1,
    }
  );
}

/** A box goes round its outline. With too few points, the path is removed. */
export function withPath(
  entries: Entries,
  key: Key,
  { name, points }: Path,
  canvas: Canvas,
): Entries {
  const path = points.length < FEWEST_POINTS[name] ? undefined : points;
  const boxed =
    name === "outline" && path
      ? reshaped(entries, { key }, fitted(around(path), wholeCanvas(canvas)))
      : entries;
  // The other path stays on its ink, though the box has changed.
  const { outline, baseline } =
    entries.find((entry) => entry.key === key) ?? {};
  return changed(boxed, key, (entry) =>
    withShape(
      entry,
      { box: entry.box, outline, baseline, [name]: path },
      canvas,
    ),
  );
}
