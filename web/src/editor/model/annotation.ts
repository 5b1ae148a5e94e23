import { randomHex } from "../../state/randomHex";
import {
  around,
  type Box,
  parsePoints,
  type Point,
  type Shape,
  type Size,
  wholeCanvas,
} from "./geometry";
import { type Grid, readGrid } from "./grid";
import { followed } from "./following";
import { fromCodePoints, type Mark, type Marks, NO_MARKS } from "./marks";
import {
  BASELINE,
  boxOf,
  findString,
  findText,
  findType,
  type Json,
  POLYGON,
  XYWH,
} from "./spellings";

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

/** For colleagues. It is never published. */
export interface Note {
  id: string;
  text: string;
  author?: string;
  created?: string;
}

export type TextDirection = "ltr" | "rtl";

const NO_NOTES: readonly Note[] = [];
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
