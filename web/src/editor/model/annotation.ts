import {
  around,
  type Box,
  carried,
  formatPoints,
  parsePoints,
  type Point,
  type Size,
  wholeCanvas,
} from "./geometry";
import { elements, listOf, members, type Path, set, update } from "./json";

/** The last 32 hex digits of an annotation's id. */
export type Key = string;

export interface Canvas extends Size {
  id: string;
  /** The id of its AnnotationPage. */
  pageId: string;
}

/** An annotation's own JSON text, and what the editor reads from it. */
export interface Annotation {
  json: string;
  id: string;
  key: Key;
  granularity?: string;
  text: string;
  box: Box;
  outline?: Point[];
  parent?: Key;
  confidence?: number;
  writtenBy?: string;
  regionType?: string;
}

interface Found {
  path: Path;
  value: string;
}

type Json = Record<string, unknown>;

const NOT_TEXT = ["classifying", "tagging", "commenting", "describing"];
const XYWH = /xywh=(pixel:|percent:)?([\d.]+),([\d.]+),([\d.]+),([\d.]+)/;
const POLYGON = /<polygon\b[^>]*\bpoints=["']([^"']*)/;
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

/** The first body with a string `value` whose purposes fit. */
function findBody(
  { body }: Json,
  fits: (purposes: unknown[]) => boolean,
): Found | undefined {
  const bodies = [body].flat() as (Json | undefined)[];
  const at = bodies.findIndex(
    (one) => typeof one?.value === "string" && fits([one.purpose].flat()),
  );
  if (at < 0) return undefined;
  return {
    path: Array.isArray(body) ? ["body", at, "value"] : ["body", "value"],
    value: bodies[at]?.value as string,
  };
}

/** Where the text is, or would go. The server follows the same rule. */
function findText(parsed: Json): Found {
  return (
    findBody(
      parsed,
      (purposes) => !NOT_TEXT.some((purpose) => purposes.includes(purpose)),
    ) ?? {
      path: ["bodyValue"],
      value: typeof parsed.bodyValue === "string" ? parsed.bodyValue : "",
    }
  );
}

function findType(parsed: Json): Found | undefined {
  return findBody(parsed, (purposes) => purposes.includes("classifying"));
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

export function readAnnotation(json: string, canvas: Size): Annotation {
  const parsed = JSON.parse(json) as Json;
  const word = (name: string): string | undefined =>
    typeof parsed[name] === "string" ? parsed[name] : undefined;
  const polygon = POLYGON.exec(
    findString(parsed.target, [], POLYGON)?.value ?? "",
  )?.[1];
  const outline = polygon ? parsePoints(polygon) : undefined;
  const id = word("id") ?? "";
  return {
    json,
    id,
    key: id.slice(id.lastIndexOf("/") + 1),
    granularity: word("textGranularity"),
    text: findText(parsed).value,
    box:
      boxOf(findString(parsed.target, [], XYWH)?.value, canvas) ??
      (outline ? around(outline) : wholeCanvas(canvas)),
    outline,
    parent: word("parent"),
    confidence:
      typeof parsed.confidence === "number" ? parsed.confidence : undefined,
    writtenBy: word("writtenBy"),
    regionType: findType(parsed)?.value,
  };
}

/** `crypto.randomUUID` is missing over plain HTTP. */
export function randomKey(): Key {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

function fragment({ x, y, w, h }: Box): string {
  return `xywh=${x},${y},${w},${h}`;
}

export function newAnnotation(
  granularity: "block" | "line" | "word",
  box: Box,
  canvas: Canvas,
  parent?: Key,
): Annotation {
  const json = JSON.stringify({
    id: `${canvas.pageId}/items/${randomKey()}`,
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

export function withText<T extends Annotation>(annotation: T, text: string): T {
  if (text === annotation.text) return annotation;
  const { path } = findText(JSON.parse(annotation.json) as Json);
  return { ...annotation, text, json: set(annotation.json, path, text) };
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

export function withRegionType<T extends Annotation>(
  region: T,
  regionType: string,
): T {
  const parsed = JSON.parse(region.json) as Json;
  const existing = findType(parsed);
  if (existing)
    return {
      ...region,
      regionType,
      json: set(region.json, existing.path, regionType),
    };
  const bodies = elements(listOf(members(region.json).get("body")));
  // An annotation has either `bodyValue` or `body`.
  if (findText(parsed).path[0] === "bodyValue")
    bodies.unshift(JSON.stringify({ type: "TextualBody", value: region.text }));
  bodies.push(
    JSON.stringify({
      type: "TextualBody",
      purpose: "classifying",
      value: regionType,
    }),
  );
  const json = update(
    set(region.json, ["bodyValue"], undefined),
    ["body"],
    () => `[${bodies.join(",")}]`,
  );
  return { ...region, regionType, json };
}

/** An outline and a baseline stretch with the box. */
export function withBox<T extends Annotation>(annotation: T, box: Box): T {
  const { target } = JSON.parse(annotation.json) as Json;
  const carry = (points: Point[]): Point[] =>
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
  };
}
