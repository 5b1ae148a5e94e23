/** Cuts and unites outlines and baselines. The server's `outline.rs` has the same rules. */
import type { Box, Point } from "./geometry";

/** The part of an outline, or of an open line, inside a box (Sutherland and Hodgman). Nothing if too little is left. */
export function clipped(
  all: readonly Point[] | undefined,
  box: Box,
  closed: boolean,
): Point[] | undefined {
  let points = all ?? [];
  for (const depth of [
    ({ x }: Point) => x - box.x,
    ({ x }: Point) => box.x + box.w - x,
    ({ y }: Point) => y - box.y,
    ({ y }: Point) => box.y + box.h - y,
  ])
    points = points.flatMap((point, at, before) => {
      const from = at || closed ? before.at(at - 1) : undefined;
      const inside = depth(point) >= 0 ? [point] : [];
      if (!from || depth(from) * depth(point) >= 0) return inside;
      const share = depth(from) / (depth(from) - depth(point));
      return [
        {
          x: from.x + (point.x - from.x) * share,
          y: from.y + (point.y - from.y) * share,
        },
        ...inside,
      ];
    });
  return points.length >= (closed ? 3 : 2)
    ? points.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }))
    : undefined;
}

/** The convex hull (Andrew's monotone chain). */
export function hull(points: readonly Point[]): Point[] {
  function half(sorted: readonly Point[]): Point[] {
    const chain: Point[] = [];
    for (const point of sorted) {
      for (;;) {
        const [a, b] = chain.slice(-2);
        if (
          !a ||
          !b ||
          (b.x - a.x) * (point.y - a.y) > (b.y - a.y) * (point.x - a.x)
        )
          break;
        chain.pop();
      }
      chain.push(point);
    }
    return chain.slice(0, -1);
  }
  const sorted = points.toSorted(
    (one, other) => one.x - other.x || one.y - other.y,
  );
  return [...half(sorted), ...half(sorted.toReversed())];
}
