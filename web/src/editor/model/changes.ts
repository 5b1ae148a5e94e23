/** The difference between two pages, which can be repeated on a third. Rebasing, undo and recovery are all this. */
import {
  withCellPoint,
  withGrid,
  withKind,
  withMarks,
  withNotes,
  withText,
} from "./amending";
import { type Key, readAnnotation } from "./annotation";
import { sameBox, sameShape, type Size } from "./geometry";
import { sameGrid } from "./grid";
import { mergedJson } from "./json";
import { sameMarks } from "./marks";
import { marksClash, mergedMarks, mergedNotes } from "./mergeMarks";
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

function sameNotes(one: Entry, other: Entry): boolean {
  const ids = ({ notes }: Entry): string =>
    notes
      .map(({ id }) => id)
      .sort()
      .join();
  return one.notes === other.notes || ids(one) === ids(other);
}

export function sameCellPoint(one: Entry, other: Entry): boolean {
  return (
    one.cellPoint?.x === other.cellPoint?.x &&
    one.cellPoint?.y === other.cellPoint?.y
  );
}

/** What two people cannot both change without one of them losing theirs. */
export const SINGLE_VALUES: readonly ((one: Entry, other: Entry) => boolean)[] =
  [
    (one, other) => one.text === other.text,
    (one, other) => one.kind === other.kind,
    (one, other) => sameGrid(one.grid, other.grid),
    sameShape,
    sameCellPoint,
  ];

/** Equal in all that a person gave it, whatever the server has since stamped on it or realigned. */
export function looksSame(
  one: Entry | undefined,
  other: Entry | undefined,
): boolean {
  if (!one || !other) return one === other;
  return (
    SINGLE_VALUES.every((same) => same(one, other)) &&
    sameMarks(one.marks, other.marks) &&
    sameNotes(one, other)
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
    SINGLE_VALUES.some(both) ||
    both(wordsLookSame) ||
    marksClash(before, after, current)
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
      ? withNotes(
          withText(current, after.text, after.marks),
          mergedNotes([], after.notes, current.notes),
        )
      : after;
  const json = mergedJson(
    withoutLists(before),
    withoutLists(after),
    withoutLists(current),
  );
  let entry: Entry = {
    ...readAnnotation(json ?? after.json, canvas),
    words: sameWords(before, after) ? current.words : after.words,
  };
  // Bodies that are spelled differently do not merge member by member, and neither text nor type may be lost for that.
  const { text } = before.text === after.text ? current : after;
  entry = withText(entry, text, mergedMarks(before, after, current, text));
  entry = withKind(entry, (before.kind === after.kind ? current : after).kind);
  entry = withNotes(
    entry,
    mergedNotes(before.notes, after.notes, current.notes),
  );
  entry = withGrid(
    entry,
    (sameGrid(before.grid, after.grid) ? current : after).grid,
  );
  return withCellPoint(
    entry,
    (sameCellPoint(before, after) ? current : after).cellPoint,
  );
}

/** Its JSON without the lists that have rules of their own, and must not be merged place by place. */
function withoutLists(entry: Entry): string {
  return withCellPoint(
    withGrid(withNotes(withMarks(entry, []), []), undefined),
    undefined,
  ).json;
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
