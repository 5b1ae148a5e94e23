/** The difference between two pages, which can be repeated on a third. Rebasing, undo and recovery are all this. */
import { type Key, readAnnotation, withText } from "./annotation";
import { sameBox, type Size } from "./geometry";
import { members, objectOf } from "./json";
import { placedByPosition, reordered, type Reordering } from "./order";
import { byKey, type Entries, type Entry, sameEntry, sameWords } from "./page";
import { wordsSpellText } from "./words";

/** An absent side is an insertion or a deletion. */
export interface Change {
  before?: Entry;
  after?: Entry;
}

export interface Changes {
  entries: ReadonlyMap<Key, Change>;
  order?: Reordering;
}

export function keysOf(entries: Entries): Key[] {
  return entries.map((entry) => entry.key);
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

export function filtered(
  changes: Changes,
  keep: (change: Change, key: Key) => boolean,
): Changes {
  return {
    ...changes,
    entries: new Map(
      [...changes.entries].filter(([key, change]) => keep(change, key)),
    ),
  };
}

/** Equal in all that a person sets, whatever the server has since stamped on it or realigned. */
export function looksSame(
  one: Entry | undefined,
  other: Entry | undefined,
): boolean {
  if (!one || !other) return one === other;
  return (
    one.text === other.text &&
    one.regionType === other.regionType &&
    sameBox(one.box, other.box)
  );
}

/** Whether repeating `change` on `current` would undo something that somebody else did to it. */
export function clashes(
  { before, after }: Change,
  current: Entry | undefined,
): boolean {
  if (sameEntry(before, current)) return false;
  if (!before || !after || !current)
    return !looksSame(after, current) && !looksSame(before, current);
  const both = (same: (one: Entry, other: Entry) => boolean): boolean =>
    !same(before, after) && !same(before, current) && !same(after, current);
  return (
    both((one, other) => one.text === other.text) ||
    both((one, other) => sameBox(one.box, other.box)) ||
    both((one, other) => one.regionType === other.regionType) ||
    both(sameWords)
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
  const [old, mine, merged] = [
    members(before.json),
    members(after.json),
    members(current.json),
  ];
  for (const name of old.keys()) if (!mine.has(name)) merged.delete(name);
  for (const [name, value] of mine)
    if (value !== old.get(name)) merged.set(name, value);
  // Undoing typed text brings back the words that it had, and so their exact boxes.
  const bringsWords =
    !sameWords(before, after) ||
    (before.text !== after.text &&
      after.words.length > 0 &&
      wordsSpellText(after));
  return {
    ...readAnnotation(objectOf(merged), canvas),
    words: bringsWords ? after.words : current.words,
  };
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
