import { randomHex } from "../../state/randomHex";
import {
  around,
  type Box,
  carried,
  formatPoints,
  parsePoints,
  type Point,
  type Shape,
  type Size,
  wholeCanvas,
} from "./geometry";
import { type Grid, readGrid, storedGrid } from "./grid";
import { listed, members, type Path, set, update } from "./json";
import { followed } from "./following";
import {
  fromCodePoints,
  inOrder,
  type Mark,
  type Marks,
  NO_MARKS,
  sameMarks,
  toCodePoints,
} from "./marks";

/** The last 32 hex digits of an annotation's id. */
export type Key = string;

export interface Canvas extends Size {
  id: string;
  /** The id of its AnnotationPage. */
  pageId: string;
  /** How far the page has been turned. */
  quarterTurns: number;
}

/** An annotation's own JSON text, and what the editor reads from it. */
export interface Annotation extends Shape {
  json: string;
  id: string;
  key: Key;
  granularity?: string;
  text: string;
  /** Absent to go by the first letter. */
  direction?: TextDirection;
  parent?: Key;
  confidence?: number;
  writtenBy?: string;
  /** A text that a model gave and that is not yet saved. While the line says this, the model is its writer. */
  modelReading?: string;
  /** The type of a region or a line. */
  kind?: string;
  marks: Marks;
  notes: readonly Note[];
  grid?: Grid;
  /** Decides a line's cell, in place of the middle of its box. */
  cellPoint?: Point;
}

/** For colleagues. It is never published or exported. */
export interface Note {
  id: string;
  text: string;
  author?: string;
  created?: string;
}

export type TextDirection = "ltr" | "rtl";

interface Found {
  path: Path;
  value: string;
}

interface FoundBody extends Found {
  direction: unknown;
}

type Json = Record<string, unknown>;

const NO_NOTES: readonly Note[] = [];
const NOT_TEXT = ["classifying", "tagging", "commenting", "describing"];
const XYWH = /xywh=(pixel:|percent:)?([\d.]+),([\d.]+),([\d.]+),([\d.]+)/;
const POLYGON = /<polygon\b[^>]*\bpoints=["']([^"']*)/;
const BASELINE = /<polyline\b(?=[^>]*baseline)[^>]*\bpoints=["']([^"']*)/;
const POINTS = /(\bpoints=["'])([^"']*)/g;

/** The Web Annotation model has many spellings of a target, so this looks through all of it but its `source`. */
function findString(
  value: unknown,
  path: Path,
  pattern: RegExp,
): Found | undefined {
  if (typeof value === "string")
    return pattern.test(value) ? { path, value } : undefined;
  if (typeof value !== "object" || !value) return undefined;
  for (const [step, child] of Object.entries(value)) {
    const found =
      step !== "source" &&
      findString(
        child,
        [...path, Array.isArray(value) ? Number(step) : step],
        pattern,
      );
    if (found) return found;
  }
  return undefined;
}

function hasPurpose(body: unknown, purposes: string[]): boolean | undefined {
  const { value, purpose } = (body ?? {}) as Json;
  if (typeof value !== "string") return undefined;
  return purposes.some((one) => [purpose].flat().includes(one));
}

/** The server follows the same rule. */
export function isTranscription(body: unknown): boolean {
  return hasPurpose(body, NOT_TEXT) === false;
}

function findBody(
  { body }: Json,
  fits: (body: unknown) => unknown,
): FoundBody | undefined {
  const bodies = [body].flat() as Json[];
  const at = bodies.findIndex(fits);
  if (at < 0) return undefined;
  return {
    path: Array.isArray(body) ? ["body", at, "value"] : ["body", "value"],
    value: bodies[at]?.value as string,
    direction: bodies[at]?.textDirection,
  };
}

/** Where the text is, or would go. */
function findText(parsed: Json): FoundBody {
  return (
    findBody(parsed, isTranscription) ?? {
      path: ["bodyValue"],
      value: typeof parsed.bodyValue === "string" ? parsed.bodyValue : "",
      direction: parsed.textDirection,
    }
  );
}

function findType(parsed: Json): Found | undefined {
  return findBody(parsed, (body) => hasPurpose(body, ["classifying"]));
}

function boxOf(fragment: string | undefined, canvas: Size): Box | undefined {
  const [, unit, ...numbers] = XYWH.exec(fragment ?? "") ?? [];
  if (!numbers.length) return undefined;
  const [x = 0, y = 0, w = 0, h = 0] = numbers.map((number, at) =>
    Math.round(
      unit === "percent:"
        ? (Number(number) * (at % 2 ? canvas.height : canvas.width)) / 100
        : Number(number),
    ),
  );
  return { x, y, w, h };
}

/** A program's own property of the same name, in another shape, is none of the editor's. */
function isListOf<T>(value: unknown, ...names: (keyof T)[]): value is T[] {
  return (
    Array.isArray(value) &&
    value.every((one) => names.every((name) => one?.[name] !== undefined))
  );
}

export function keyOf(id: string): Key {
  return id.slice(id.lastIndexOf("/") + 1);
}

export function readAnnotation(json: string, canvas: Size): Annotation {
  const parsed = JSON.parse(json) as Json;
  const word = (name: string): string | undefined =>
    typeof parsed[name] === "string" ? parsed[name] : undefined;
  const points = (pattern: RegExp): Point[] | undefined => {
    const list = pattern.exec(
      findString(parsed.target, [], pattern)?.value ?? "",
    )?.[1];
    return list ? parsePoints(list) : undefined;
  };
  const [outline, text] = [points(POLYGON), findText(parsed)];
  const id = word("id") ?? "";
  const markedText = word("markedText") ?? text.value;
  const [x, y = 0] = [parsed.cellPoint].flat() as (number | undefined)[];
  const granularity = word("textGranularity");
  return {
    json,
    id,
    key: keyOf(id),
    granularity,
    text: text.value,
    direction:
      text.direction === "ltr" || text.direction === "rtl"
        ? text.direction
        : undefined,
    box:
      boxOf(findString(parsed.target, [], XYWH)?.value, canvas) ??
      (outline ? around(outline) : wholeCanvas(canvas)),
    outline,
    baseline: points(BASELINE),
    parent: word("parent"),
    confidence:
      typeof parsed.confidence === "number" ? parsed.confidence : undefined,
    writtenBy: word("writtenBy"),
    modelReading: word("modelReading"),
    kind: findType(parsed)?.value,
    marks:
      granularity === "line" && isListOf<Mark>(parsed.marks, "type", "start")
        ? followed(
            {
              text: markedText,
              marks: fromCodePoints(parsed.marks, markedText),
            },
            text.value,
          )
        : NO_MARKS,
    notes: isListOf<Note>(parsed.privateNotes, "id", "text")
      ? parsed.privateNotes
      : NO_NOTES,
    grid: granularity === "block" ? readGrid(parsed.table) : undefined,
    cellPoint: typeof x === "number" ? { x, y } : undefined,
  };
}

export function fragment({ x, y, w, h }: Box): string {
  return `xywh=${x},${y},${w},${h}`;
}

export function newAnnotation(
  granularity: "block" | "line" | "word",
  box: Box,
  canvas: Canvas,
  parent?: Key,
): Annotation {
  const json = JSON.stringify({
    id: `${canvas.pageId}/items/${randomHex()}`,
    type: "Annotation",
    motivation: "supplementing",
    textGranularity: granularity,
    body: [{ type: "TextualBody", format: "text/plain", value: "" }],
    target: {
      type: "SpecificResource",
      source: canvas.id,
      selector: { type: "FragmentSelector", value: fragment(box) },
    },
    parent,
  });
  return readAnnotation(json, canvas);
}

/** Without `marks`, a comparison of the two texts says where its own go. */
export function withText<T extends Annotation>(
  annotation: T,
  text: string,
  marks = followed(annotation, text),
): T {
  if (text === annotation.text) return withMarks(annotation, marks);
  const { path } = findText(JSON.parse(annotation.json) as Json);
  const retyped = {
    ...annotation,
    text,
    json: set(annotation.json, path, text),
  };
  return marks.length || annotation.marks.length
    ? withStoredMarks(retyped, inOrder(marks))
    : retyped;
}

export function withMarks<T extends Annotation>(line: T, unordered: Marks): T {
  const marks = inOrder(unordered);
  return sameMarks(marks, line.marks) ? line : withStoredMarks(line, marks);
}

/** `markedText` lets the server move the marks when a program that knows none changes the text. */
function withStoredMarks<T extends Annotation>(line: T, marks: Marks): T {
  const [text, stored] = marks.length
    ? [line.text, toCodePoints(marks, line.text)]
    : [];
  return {
    ...line,
    marks,
    json: set(set(line.json, ["markedText"], text), ["marks"], stored),
  };
}

export function withNotes<T extends Annotation>(
  line: T,
  notes: readonly Note[],
): T {
  return notes.length || line.notes.length
    ? {
        ...line,
        notes,
        json: set(
          line.json,
          ["privateNotes"],
          notes.length ? notes : undefined,
        ),
      }
    : line;
}

export function withGrid<T extends Annotation>(
  region: T,
  grid: Grid | undefined,
): T {
  return grid === region.grid
    ? region
    : {
        ...region,
        grid,
        json: set(region.json, ["table"], grid && storedGrid(grid)),
      };
}

export function withCellPoint<T extends Annotation>(
  line: T,
  cellPoint: Point | undefined,
): T {
  return cellPoint === line.cellPoint
    ? line
    : {
        ...line,
        cellPoint,
        json: set(
          line.json,
          ["cellPoint"],
          cellPoint && [cellPoint.x, cellPoint.y],
        ),
      };
}

/** It stands beside the text, as the Web Annotation model has it. */
export function withDirection<T extends Annotation>(
  annotation: T,
  direction: TextDirection | undefined,
): T {
  if (direction === annotation.direction) return annotation;
  const { path } = findText(JSON.parse(annotation.json) as Json);
  return {
    ...annotation,
    direction,
    json: set(annotation.json, path.with(-1, "textDirection"), direction),
  };
}

/** Has the next save credit this text to a model, unless someone changes it first. */
export function withModelReading<T extends Annotation>(
  annotation: T,
  text: string,
): T {
  const read = withText(annotation, text);
  return {
    ...read,
    modelReading: text,
    json: set(read.json, ["modelReading"], text),
  };
}

export function withNewKey<T extends Annotation>(
  annotation: T,
  canvas: Canvas,
): T {
  const key = randomHex();
  const id = `${canvas.pageId}/items/${key}`;
  return { ...annotation, key, id, json: set(annotation.json, ["id"], id) };
}

export function withParent<T extends Annotation>(
  annotation: T,
  parent: Key | undefined,
): T {
  return parent === annotation.parent
    ? annotation
    : { ...annotation, parent, json: set(annotation.json, ["parent"], parent) };
}

export function withConfidence<T extends Annotation>(
  annotation: T,
  confidence: number | undefined,
): T {
  return {
    ...annotation,
    confidence,
    json: set(annotation.json, ["confidence"], confidence),
  };
}

export function withKind<T extends Annotation>(
  annotation: T,
  kind: string | undefined,
): T {
  if (kind === annotation.kind) return annotation;
  const parsed = JSON.parse(annotation.json) as Json;
  const existing = findType(parsed);
  if (existing && kind)
    return {
      ...annotation,
      kind,
      json: set(annotation.json, existing.path, kind),
    };
  // A joined line can have several types, of which the next would take over.
  const bodies = listed(members(annotation.json).get("body")).filter(
    (body) => !hasPurpose(JSON.parse(body), ["classifying"]),
  );
  // An annotation has either `bodyValue` or `body`.
  if (findText(parsed).path[0] === "bodyValue")
    bodies.unshift(
      JSON.stringify({ type: "TextualBody", value: annotation.text }),
    );
  if (kind)
    bodies.push(
      JSON.stringify({
        type: "TextualBody",
        purpose: "classifying",
        value: kind,
      }),
    );
  const json = update(
    set(annotation.json, ["bodyValue"], undefined),
    ["body"],
    () => `[${bodies.join(",")}]`,
  );
  return { ...annotation, kind, json };
}

/** An outline and a baseline stretch with the box. */
export function withBox<T extends Annotation>(annotation: T, box: Box): T {
  const { target } = JSON.parse(annotation.json) as Json;
  const carry = (points: readonly Point[]): Point[] =>
    points.map((point) => carried(point, annotation.box, box));
  const xywh = findString(target, ["target"], XYWH);
  const svg = findString(target, ["target"], /<poly(gon|line)\b/);
  let { json } = annotation;
  if (xywh)
    json = set(json, xywh.path, xywh.value.replace(XYWH, fragment(box)));
  if (svg) {
    json = set(
      json,
      svg.path,
      svg.value.replace(
        POINTS,
        (_, name: string, points: string) =>
          name + formatPoints(carry(parsePoints(points))),
      ),
    );
  }
  return {
    ...annotation,
    json,
    box,
    outline: annotation.outline && carry(annotation.outline),
    baseline: annotation.baseline && carry(annotation.baseline),
  };
}
