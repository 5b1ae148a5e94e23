/** What travels between the editor and the server in place of a page: the annotations that came, went, changed or moved. */
import { withNewKey } from "./amending";
import { type Annotation, type Key, keyOf, readAnnotation } from "./annotation";
import { members } from "./json";
import { steadyKeys } from "./order";
import {
  annotationsOf,
  type Entries,
  grouped,
  keysOf,
  type Snapshot,
} from "./page";

/** The API's `PageChanges`. */
export interface Delta {
  removedIds: string[];
  /** Each takes the place of the one with its id, or goes last, or goes right behind `afterId`. "" is the page's start. */
  annotations: { annotationJson: string; afterId?: string }[];
  /** The page's own properties, if they changed. */
  pageJson?: string;
}

/** How the server tells of a later revision. */
export interface Update {
  revision: bigint;
  changes?: Delta;
  annotationCount: number;
}

/** A merge or an undo can leave one word in two lines, and a delta names an id once. */
function distinct(entries: Entries, { canvas }: Snapshot): Annotation[] {
  const seen = new Set<Key>();
  return annotationsOf(entries).map((annotation) => {
    if (seen.has(annotation.key)) return withNewKey(annotation, canvas);
    seen.add(annotation.key);
    return annotation;
  });
}

/** What makes `entries` of the stored page, with as few moves as will do. */
export function deltaTo(entries: Entries, base: Snapshot): Delta {
  const wanted = distinct(entries, base);
  const steady = steadyKeys({
    before: keysOf(base.annotations),
    after: keysOf(wanted),
  });
  const left = new Map(base.annotations.map((old) => [old.key, old]));
  const annotations: Delta["annotations"] = [];
  let afterId = "";
  for (const { key, id, json: annotationJson } of wanted) {
    if (!steady.has(key)) annotations.push({ annotationJson, afterId });
    else if (annotationJson !== left.get(key)?.json)
      annotations.push({ annotationJson });
    left.delete(key);
    afterId = id;
  }
  return { removedIds: Array.from(left.values(), ({ id }) => id), annotations };
}

/** A place in a ring, so that a move costs the same on a page of any length. */
class Place {
  previous: Place = this;
  next: Place = this;

  constructor(public annotation?: Annotation) {}

  leave(): void {
    this.previous.next = this.next;
    this.next.previous = this.previous;
  }

  follow(leader: Place): this {
    this.leave();
    [this.previous, this.next] = [leader, leader.next];
    this.previous.next = this.next.previous = this;
    return this;
  }
}

/** Nothing if the delta names an annotation that is not there. */
function changedAnnotations(
  base: Snapshot,
  { removedIds, annotations }: Delta,
): Annotation[] | undefined {
  const start = new Place();
  const last = (annotation: Annotation): Place =>
    new Place(annotation).follow(start.previous);
  const places = new Map(base.annotations.map((old) => [old.key, last(old)]));
  for (const key of removedIds.map(keyOf)) {
    places.get(key)?.leave();
    if (!places.delete(key)) return undefined;
  }
  for (const { annotationJson, afterId } of annotations) {
    const annotation = readAnnotation(annotationJson, base.canvas);
    const place = places.get(annotation.key) ?? last(annotation);
    places.set(annotation.key, Object.assign(place, { annotation }));
    if (afterId === undefined) continue;
    const leader = afterId ? places.get(keyOf(afterId)) : start;
    if (!leader || leader === place) return undefined;
    place.follow(leader);
  }
  const all: Annotation[] = [];
  for (let place = start.next; place.annotation; place = place.next)
    all.push(place.annotation);
  return all;
}

/** The later revision, which shares with `base` all that did not change. Nothing if the update does not fit `base`. */
export function updated(
  base: Snapshot,
  { revision, changes, annotationCount }: Update,
): Snapshot | undefined {
  const annotations = changes
    ? changedAnnotations(base, changes)
    : base.annotations;
  if (annotations?.length !== annotationCount) return undefined;
  return {
    revision,
    canvas: base.canvas,
    properties: changes?.pageJson ? members(changes.pageJson) : base.properties,
    annotations,
    entries: grouped(annotations, base.entries),
  };
}
