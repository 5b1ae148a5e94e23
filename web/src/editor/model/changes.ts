/** The difference between two pages, which can be repeated on a third. Rebasing, undo and recovery are all this. */
import { type Key, readAnnotation, withText } from "./annotation";
import { sameBox, sameShape, type Size } from "./geometry";
import { mergedJson } from "./json";
import { placedByPosition, reordered, type Reordering } from "./order";
import {
  byKey,
  type Entries,
  type Entry,
  keysOf,
  sameEntry,
  sameWords,
} from "./page";

/** An absent side is an insertion or a deletion. */
export interface Change {
  before?: Entry;
  after?: Entry;
}

export interface Changes {
  entries: ReadonlyMap<Key, Change>;
  order?: Reordering;
}

export function isEmpty(changes: Changes): boolean {
  return !changes.entries.size && !changes.order;
}

export function difference(before: Entries, after: Entries): Changes {
  const entries = new Map<Key, Change>();
  const note = (key: Key, change: Change): unknown =>
    sameEntry(change.before, change.after) || entries.set(key, change);
  if (
    before.length === after.length &&
    before.every((entry, at) => entry.key === after[at]?.key)
  ) {
    before.forEach((entry, at) =>
      note(entry.key, { before: entry, after: after[at] }),
    );
    return { entries };
  }
  for (const { key } of [...before, ...after])
    note(key, { before: byKey(before).get(key), after: byKey(after).get(key) });
  return { entries, order: { before: keysOf(before), after: keysOf(after) } };
}

export function inverted({ entries, order }: Changes): Changes {
  return {
    entries: new Map(
      Array.from(entries, ([key, { before, after }]) => [
        key,
        { before: after, after: before },
      ]),
    ),
    order: order && { before: order.after, after: order.before },
  };
}

export function mapped(
  changes: Changes,
  map: (entry: Entry) => Entry,
): Changes {
  return {
    ...changes,
    entries: new Map(
      Array.from(changes.entries, ([key, { before, after }]) => [
        key,
        { before: before && map(before), after: after && map(after) },
      ]),
    ),
  };
}

/** Equal in text, type and shape, whatever the server has since stamped on it or realigned. */
export function looksSame(
  one: Entry | undefined,
  other: Entry | undefined,
): boolean {
  if (!one || !other) return one === other;
  return (
    one.text === other.text &&
    one.regionType === other.regionType &&
    sameShape(one, other)
  );
}

export function wordsLookSame(one: Entry, other: Entry): boolean {
  return (
    one.words.length === other.words.length &&
    one.words.every(
      ({ text, box }, at) =>
        text === other.words[at]?.text && sameBox(box, other.words[at].box),
    )
  );
}

/** Whether repeating `change` on `current` would undo something that somebody else did to it. */
export function clashes(
  { before, after }: Change,
  current: Entry | undefined,
): boolean {
  if (!before || !after || !current)
    return (
      !looksSame(after, current) &&
      !looksSame(before, current) &&
      !looksSame(before, after)
    );
  const both = (same: (one: Entry, other: Entry) => boolean): boolean =>
    !same(before, after) && !same(before, current) && !same(after, current);
  return (
    both((one, other) => one.text === other.text) ||
    both(sameShape) ||
    both((one, other) => one.regionType === other.regionType) ||
    both(wordsLookSame)
  );
}

/** Takes each property that the change changed, and the others from `current`. */
function combined(
  { before, after }: Change,
  current: Entry | undefined,
  canvas: Size,
): Entry | undefined {
  if (!after || !current || sameEntry(before, current)) return after;
  if (!before)
    return sameBox(after.box, current.box)
      ? withText(current, after.text)
      : after;
  const entry = {
    ...readAnnotation(
      mergedJson(before.json, after.json, current.json) ?? after.json,
      canvas,
    ),
    words: sameWords(before, after) ? current.words : after.words,
  };
  // Bodies that are spelled differently do not merge member by member, and no text may be lost for that.
  return withText(
    entry,
    before.text === after.text ? current.text : after.text,
  );
}

/** Where they clash, the changes win. */
export function applied(
  changes: Changes,
  target: Entries,
  canvas: Size,
): Entries {
  if (isEmpty(changes)) return target;
  const merged = new Map<Key, Entry | undefined>(byKey(target));
  for (const [key, change] of changes.entries)
    merged.set(key, combined(change, merged.get(key), canvas));
  // An order worked out on an empty page says nothing about lines that have come since.
  const usable =
    changes.order?.before.length || !target.length ? changes.order : undefined;
  const order = usable ? reordered(keysOf(target), usable) : keysOf(target);
  const ordered: Entries = order.flatMap((key) => merged.get(key) ?? []);
  const placed = new Set(order);
  return [...merged.values()].reduce<Entries>(
    (all, entry) =>
      entry && !placed.has(entry.key) ? placedByPosition(all, entry) : all,
    ordered,
  );
}
