/** Everything here is in Canvas pixels. */

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Point {
  w: number;
  h: number;
}

export interface Shape {
  box: Box;
  outline?: readonly Point[];
  baseline?: readonly Point[];
}

/** Two boxes that share this much are the same line. */
export const SAME_LINE = 0.5;

/** Which sides of a box a drag moves: -1 the left or top, 1 the right or bottom, 0 neither. */
export interface Handle {
  x: -1 | 0 | 1;
  y: -1 | 0 | 1;
}

const SIDES = [-1, 0, 1] as const;
export const HANDLES: readonly Handle[] = SIDES.flatMap((x) =>
  SIDES.map((y) => ({ x, y })),
).filter(({ x, y }) => x || y);

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

export function wholeCanvas({ width, height }: Size): Box {
  return { x: 0, y: 0, w: width, h: height };
}

export function sameBox(one: Box | undefined, other: Box | undefined): boolean {
  return (
    one?.x === other?.x &&
    one?.y === other?.y &&
    one?.w === other?.w &&
    one?.h === other?.h
  );
}

export function sameShape(one: Shape, other: Shape): boolean {
  const same = (a: readonly Point[] = [], b: readonly Point[] = []): boolean =>
    a === b || formatPoints(a) === formatPoints(b);
  return (
    sameBox(one.box, other.box) &&
    same(one.outline, other.outline) &&
    same(one.baseline, other.baseline)
  );
}

export function centre(box: Box): Point {
  return { x: box.x + box.w / 2, y: box.y + box.h / 2 };
}

export function distance(one: Point, other: Point): number {
  return Math.hypot(one.x - other.x, one.y - other.y);
}

export function contains(box: Box, { x, y }: Point): boolean {
  return x >= box.x && x <= box.x + box.w && y >= box.y && y <= box.y + box.h;
}

export function around(points: readonly Point[]): Box {
  const xs = points.map((point) => point.x);
  const ys = points.map((point) => point.y);
  const x = Math.min(...xs);
  const y = Math.min(...ys);
  return { x, y, w: Math.max(...xs) - x, h: Math.max(...ys) - y };
}

export function corners({ x, y, w, h }: Box): Point[] {
  return [
    { x, y },
    { x: x + w, y },
    { x: x + w, y: y + h },
    { x, y: y + h },
  ];
}

export function union(boxes: readonly Box[]): Box {
  return boxes.reduce((all, box) => around([...corners(all), ...corners(box)]));
}

export function grown(box: Box, margin: number): Box {
  return {
    x: box.x - margin,
    y: box.y - margin,
    w: box.w + 2 * margin,
    h: box.h + 2 * margin,
  };
}

/** Whole pixels, at least 1 by 1, cut to `frame`: the only boxes that a save accepts. */
export function fitted(box: Box, frame: Box): Box {
  const x = clamp(Math.round(box.x), frame.x, frame.x + frame.w - 1);
  const y = clamp(Math.round(box.y), frame.y, frame.y + frame.h - 1);
  const w = clamp(Math.round(box.x + box.w), x + 1, frame.x + frame.w) - x;
  const h = clamp(Math.round(box.y + box.h), y + 1, frame.y + frame.h) - y;
  return { x, y, w, h };
}

export function sharedWidth(one: Box, other: Box): number {
  return Math.max(
    0,
    Math.min(one.x + one.w, other.x + other.w) - Math.max(one.x, other.x),
  );
}

/** How much of the smaller box the other covers, from 0 to 1. */
export function overlap(one: Box, other: Box): number {
  const height = Math.max(
    0,
    Math.min(one.y + one.h, other.y + other.h) - Math.max(one.y, other.y),
  );
  return (
    (sharedWidth(one, other) * height) /
    Math.min(one.w * one.h, other.w * other.h)
  );
}

/** Stops at the frame's edge and keeps its size. */
export function moved(box: Box, by: Point, frame: Box): Box {
  const x = clamp(Math.round(box.x + by.x), frame.x, frame.x + frame.w - box.w);
  const y = clamp(Math.round(box.y + by.y), frame.y, frame.y + frame.h - box.h);
  return { ...box, x, y };
}

export function resized(box: Box, handle: Handle, by: Point, frame: Box): Box {
  const near = {
    x: box.x + (handle.x < 0 ? by.x : 0),
    y: box.y + (handle.y < 0 ? by.y : 0),
  };
  const far = {
    x: box.x + box.w + (handle.x > 0 ? by.x : 0),
    y: box.y + box.h + (handle.y > 0 ? by.y : 0),
  };
  return fitted(around([near, far]), frame);
}

export function handlePoint(box: Box, handle: Handle): Point {
  return {
    x: box.x + (box.w * (handle.x + 1)) / 2,
    y: box.y + (box.h * (handle.y + 1)) / 2,
  };
}

export function handleAt(
  box: Box,
  point: Point,
  reach: number,
): Handle | undefined {
  const away = (handle: Handle): number =>
    distance(handlePoint(box, handle), point);
  return least(
    HANDLES.filter((handle) => away(handle) <= reach),
    away,
  );
}

/** Where `point` goes when `from` becomes `to`. */
export function carried(point: Point, from: Box, to: Box): Point {
  return {
    x: Math.round(to.x + ((point.x - from.x) * to.w) / from.w),
    y: Math.round(to.y + ((point.y - from.y) * to.h) / from.h),
  };
}

/** A direction on screen as a direction on a page that is shown turned clockwise by `degrees`. */
export function turnedBack({ x, y }: Point, degrees: number): Point {
  const angle = (-degrees * Math.PI) / 180;
  return {
    x: x * Math.cos(angle) - y * Math.sin(angle),
    y: x * Math.sin(angle) + y * Math.cos(angle),
  };
}

export function least<T>(
  things: readonly T[],
  measure: (thing: T) => number,
): T | undefined {
  let best: T | undefined;
  let smallest = Infinity;
  for (const thing of things) {
    const value = measure(thing);
    if (value < smallest) [best, smallest] = [thing, value];
  }
  return best;
}

/** Boxes overlap on a skewed page, so of those under the point, the one whose middle it is nearest wins. */
export function shapeAt<T extends { box: Box }>(
  shapes: readonly T[],
  point: Point,
): T | undefined {
  const under = shapes.filter(({ box }) => contains(box, point));
  return least(
    under,
    ({ box }) => Math.abs(centre(box).y - point.y) + box.h / 4,
  );
}

export function parsePoints(text: string): Point[] {
  const numbers = text
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  return numbers.flatMap((x, at) =>
    at % 2 ? [] : [{ x, y: numbers[at + 1] ?? 0 }],
  );
}

export function formatPoints(points: readonly Point[]): string {
  return points.map(({ x, y }) => `${x},${y}`).join(" ");
}

export function boxPath({ x, y, w, h }: Box): string {
  return `M${x} ${y}h${w}v${h}h${-w}z`;
}

/** Whether `other` lies across the middle of `line`, or would if that went on. A tall line runs downwards. */
export function isLevelWith(line: Box, other: Box): boolean {
  const { x, y } = centre(line);
  return line.w >= line.h
    ? other.y <= y && y <= other.y + other.h
    : other.x <= x && x <= other.x + other.w;
}

export function wholePoint({ x, y }: Point, { width, height }: Size): Point {
  return {
    x: clamp(Math.round(x), 0, width),
    y: clamp(Math.round(y), 0, height),
  };
}

/** A line of no length with round ends keeps its size at any zoom. */
export function dotsAt(points: readonly Point[]): string {
  return points.map((point) => `M${formatPoints([point])}h0`).join("");
}
