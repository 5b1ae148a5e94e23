/** Finds the text, the type and the shapes of an annotation, however the Web Annotation model lets them be spelled. */
import type { Box, Size } from "./geometry";
import type { Path } from "./json";

interface Found {
  path: Path;
  value: string;
}

interface FoundBody extends Found {
  direction: unknown;
}

export type Json = Record<string, unknown>;

const NOT_TEXT = ["classifying", "tagging", "commenting", "describing"];
export const XYWH =
  /xywh=(pixel:|percent:)?([\d.]+),([\d.]+),([\d.]+),([\d.]+)/;
export const POLYGON = /<polygon\b[^>]*\bpoints=["']([^"']*)/;
export const BASELINE =
  /<polyline\b(?=[^>]*baseline)[^>]*\bpoints=["']([^"']*)/;
export const POINTS = /(\bpoints=["'])([^"']*)/g;

/** The Web Annotation model has many spellings of a target, so this looks through all of it but its `source`. */
export function findString(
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

export function hasPurpose(
  body: unknown,
  purposes: string[],
): boolean | undefined {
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
export function findText(parsed: Json): FoundBody {
  return (
    findBody(parsed, isTranscription) ?? {
      path: ["bodyValue"],
      value: typeof parsed.bodyValue === "string" ? parsed.bodyValue : "",
      direction: parsed.textDirection,
    }
  );
}

export function findType(parsed: Json): Found | undefined {
  return findBody(parsed, (body) => hasPurpose(body, ["classifying"]));
}

export function boxOf(
  fragment: string | undefined,
  canvas: Size,
): Box | undefined {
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
