import {
  type Annotation,
  type Canvas,
  type Key,
  readAnnotation,
} from "./annotation";
import type { Size } from "./geometry";
import { elements, members, objectOf } from "./json";

/** The unit of editing and merging: a line with its words, or any other annotation alone. */
export interface Entry extends Annotation {
  words: readonly Annotation[];
}

/** In reading order. Never changed in place, so that results can be cached by identity. */
export type Entries = readonly Entry[];

/** A page as the server holds it. */
export interface Snapshot {
  revision: bigint;
  canvas: Canvas;
  /** The page's own properties, as JSON text. */
  properties: ReadonlyMap<string, string>;
  /** In the server's order, in which a word need not stand behind its line. */
  annotations: readonly Annotation[];
  entries: Entries;
}

export function cached<K extends object, V>(
  compute: (key: K) => V,
): (key: K) => V {
  const results = new WeakMap<K, V>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as V;
  };
}

export const byKey = cached(
  (entries: Entries): ReadonlyMap<Key, Entry> =>
    new Map(entries.map((entry) => [entry.key, entry])),
);
export const linesOf = cached((entries: Entries): Entries =>
  entries.filter(isLine),
);
export const regionsOf = cached((entries: Entries): Entries =>
  entries.filter(isRegion),
);

export function keysOf(annotations: readonly Annotation[]): Key[] {
  return annotations.map(({ key }) => key);
}

export function isLine(annotation: Annotation): boolean {
  return annotation.granularity === "line";
}

export function isRegion(annotation: Annotation): boolean {
  return annotation.granularity === "block";
}

export function sameWords(one: Entry, other: Entry): boolean {
  return (
    one.words.length === other.words.length &&
    one.words.every((word, at) => word.json === other.words[at]?.json)
  );
}

export function sameEntry(
  one: Entry | undefined,
  other: Entry | undefined,
): boolean {
  return (
    one === other ||
    (!!one && !!other && one.json === other.json && sameWords(one, other))
  );
}

export function annotationsOf(entries: Entries): Annotation[] {
  return entries.flatMap((entry) => [entry, ...entry.words]);
}

export function textsOf(entry: Entry): string[] {
  return annotationsOf([entry]).map(({ json }) => json);
}

/** Gives each line its words. Entries that `known` already has are reused, which spares drawing them again. */
export function grouped(
  annotations: readonly Annotation[],
  known: Entries = [],
): Entries {
  const words = new Map(
    annotations
      .filter(isLine)
      .map((line): [Key | undefined, Annotation[]] => [line.key, []]),
  );
  const heads = annotations.filter(
    (annotation) =>
      !(
        annotation.granularity === "word" &&
        words.get(annotation.parent)?.push(annotation)
      ),
  );
  return heads.map((head) => {
    const entry = { ...head, words: words.get(head.key) ?? [] };
    const old = byKey(known).get(head.key);
    return old && sameEntry(old, entry) ? old : entry;
  });
}

export function readEntries(texts: readonly string[], canvas: Size): Entries {
  return grouped(texts.map((text) => readAnnotation(text, canvas)));
}

/** What `known` already has is not parsed again. */
export function readPage(
  json: string,
  revision: bigint,
  canvas: Omit<Canvas, "pageId">,
  known: Entries = [],
): Snapshot {
  const properties = members(json);
  const parsed = new Map(annotationsOf(known).map((one) => [one.json, one]));
  // Each text is copied, since a slice would keep the whole of every revision's text in memory.
  const annotations = elements(properties.get("items") ?? "[]").map(
    (text) => parsed.get(text) ?? readAnnotation(` ${text}`.slice(1), canvas),
  );
  const pageId = JSON.parse(properties.get("id") ?? '""') as string;
  return {
    revision,
    canvas: { ...canvas, pageId },
    properties: properties.set("items", "[]"),
    annotations,
    entries: grouped(annotations, known),
  };
}

/** Without `entries`, the page as the server holds it. */
export function writePage(base: Snapshot, entries?: Entries): string {
  const texts = (entries ? annotationsOf(entries) : base.annotations).map(
    ({ json }) => json,
  );
  return objectOf(
    new Map(base.properties).set("items", `[${texts.join(",")}]`),
  );
}
