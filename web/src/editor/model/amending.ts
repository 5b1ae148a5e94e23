/** Changes one thing in an annotation, in its JSON text and in what was read from that. */
import { randomHex } from "../../state/randomHex";
import {
  type Annotation,
  type Canvas,
  fragment,
  type Key,
  type Note,
  type TextDirection,
} from "./annotation";
import {
  type Box,
  carried,
  formatPoints,
  parsePoints,
  type Point,
} from "./geometry";
import { type Grid, storedGrid } from "./grid";
import { listed, members, set, update } from "./json";
import { followed } from "./following";
import { inOrder, type Marks, sameMarks, toCodePoints } from "./marks";
import {
  findString,
  findText,
  findType,
  hasPurpose,
  type Json,
  POINTS,
  XYWH,
} from "./spellings";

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
