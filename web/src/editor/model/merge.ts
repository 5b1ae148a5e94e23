/** Lays unsaved changes over a newer revision, operation by operation. */
import { withNotes, withText } from "./amending";
import type { Key } from "./annotation";
import {
  applied,
  type Change,
  type Changes,
  clashes,
  difference,
  looksSame,
  wordsLookSame,
} from "./changes";
import { overlap, SAME_LINE, sameBox, type Size } from "./geometry";
import {
  type Operations,
  operationsIn,
  united,
  withCompanions,
} from "./grouping";
import { sameMarks } from "./marks";
import { withFollowers, withVersions } from "./order";
import { byKey, type Entries, type Entry, isLine } from "./page";
import { wordsSpellText } from "./words";

export interface Ours {
  entries: Entries;
  /** Those that are not yet saved. */
  operations: Operations;
  /** Entries of operations that met a colleague's. The draft shows ours and saves leave theirs, until the person chooses. */
  conflicts: ReadonlySet<Key>;
}

export interface Merged extends Ours {
  /** Lines of a job that gave way, by the key of the line that a person drew there. */
  displaced: ReadonlyMap<Key, Entries>;
}

/** A split or a join would leave behind the marks that it did not know of, as it would text. */
function changesText({ before, after }: Change): boolean {
  return (
    before?.text !== after?.text ||
    !sameMarks(before?.marks ?? [], after?.marks ?? [])
  );
}

function isReading({ before, after }: Change): boolean {
  return (
    after?.writtenBy === "model" &&
    before?.writtenBy !== "person" &&
    after.text !== before?.text &&
    (!before || sameBox(before.box, after.box))
  );
}

function addsNotes({ before, after }: Change): boolean {
  return !!after?.notes.some(
    ({ id }) => !before?.notes.some((note) => note.id === id),
  );
}

/** Whether both sides arrived at the same lines, as when they made the same split. */
function agree(
  keys: ReadonlySet<Key>,
  ours: Entries,
  theirs: Entries,
): boolean {
  const within = (all: Entries): Entries =>
    all.filter(({ key }) => keys.has(key));
  const [mine, other] = [within(ours), within(theirs)];
  return (
    mine.length === other.length &&
    mine.every((entry, at) => {
      const twin = other[at] as Entry;
      return (
        looksSame(entry, twin) &&
        (!wordsSpellText(entry) || wordsLookSame(entry, twin))
      );
    })
  );
}

/** The keys at which our changes cannot be repeated without undoing or doubling theirs. */
function clashing(
  mine: Changes,
  others: Changes,
  operations: Operations,
): Key[] {
  const comesOrGoes = (key: Key): boolean =>
    [mine, others].some(({ entries }) => {
      const change = entries.get(key);
      return change && !(change.before && change.after);
    });
  const splitOrJoined = new Set(
    operations.filter((keys) => keys.some(comesOrGoes)).flat(),
  );
  return [...mine.entries].flatMap(([key, change]) => {
    const theirs = others.entries.get(key);
    if (!theirs) return [];
    // A person wins over a model without being asked, but not over a colleague's note on the model's line.
    if (isReading(theirs)) return !change.after && addsNotes(theirs) ? key : [];
    // That both removed a line is no agreement if its text went to different places.
    const bothMoveText =
      splitOrJoined.has(key) && changesText(change) && changesText(theirs);
    return bothMoveText || clashes(change, theirs.after) ? key : [];
  });
}

/** Pairs of a line of ours and one of theirs that have both taken the same ink, as when both drew it. */
function rivals(mine: Changes, others: Changes): [Key, Key][] {
  const reaching = ({ entries }: Changes): { before?: Entry; after: Entry }[] =>
    [...entries.values()].flatMap(({ before, after }) =>
      after?.text && isLine(after) && !sameBox(before?.box, after.box)
        ? { before, after }
        : [],
    );
  const covers = (one: Entry | undefined, other: Entry): boolean =>
    !!one && overlap(one.box, other.box) >= SAME_LINE;
  const theirs = reaching(others).filter((change) => !isReading(change));
  return reaching(mine).flatMap(({ before, after }) =>
    theirs
      .filter(
        (other) => (!before || !other.before) && other.after.key !== after.key,
      )
      .filter(
        (other) =>
          covers(after, other.after) &&
          !covers(before, other.after) &&
          !covers(other.before, after),
      )
      .map((other): [Key, Key] => [after.key, other.after.key]),
  );
}

export function merged(
  base: Entries,
  ours: Ours,
  theirs: Entries,
  canvas: Size,
): Merged {
  const [mine, others] = [
    difference(base, ours.entries),
    difference(base, theirs),
  ];
  if (!mine.entries.size && !mine.order)
    return { ...ours, entries: theirs, displaced: new Map() };
  const theirOperations = operationsIn(others);
  const contested = rivals(mine, others);
  const all = united([...ours.operations, ...theirOperations, ...contested]);

  const conflicts = new Set<Key>();
  const changes = new Map(mine.entries);
  for (const key of [
    ...ours.conflicts,
    ...clashing(mine, others, all),
    ...contested.flat(),
  ]) {
    if (!changes.has(key)) continue;
    const keys = withCompanions([key], all);
    const isOpen = !agree(keys, ours.entries, theirs);
    for (const each of keys) {
      changes.delete(each);
      if (isOpen) conflicts.add(each);
    }
  }
  // To have moved a line in the order, or set its direction, does not bring it back.
  for (const [key, { before }] of changes)
    if (before && !byKey(theirs).has(key)) changes.delete(key);

  // To mark a line is to vouch for its text, so a model's newer reading gives way.
  for (const [key, change] of changes) {
    const { before, after } = change;
    const reading = others.entries.get(key);
    if (
      before &&
      after &&
      reading?.after &&
      isReading(reading) &&
      changesText(change)
    )
      changes.set(key, {
        before: withText(before, reading.after.text, reading.after.marks),
        after,
      });
  }

  // As the job itself does for lines that were saved in time.
  const displaced = new Map<Key, Entries>();
  const detected = [...others.entries].flatMap(([key, { before, after }]) =>
    !before &&
    after?.writtenBy === "model" &&
    !after.notes.length &&
    !mine.entries.has(key) &&
    !conflicts.has(key)
      ? after
      : [],
  );
  for (const [key, { before, after: drawn }] of new Map(changes)) {
    if (before || !drawn || !isLine(drawn)) continue;
    const covered = detected.filter(
      ({ box }) => overlap(box, drawn.box) >= SAME_LINE,
    );
    const isEmpty = !drawn.text && !drawn.marks.length && !drawn.notes.length;
    if (isEmpty && (covered.length || byKey(theirs).has(key)))
      changes.delete(key);
    else if (covered.length) {
      displaced.set(key, covered);
      for (const line of covered) changes.set(line.key, { before: line });
    }
  }

  let entries = applied(
    { entries: changes, order: mine.order },
    theirs,
    canvas,
  );
  if (mine.order)
    entries = withFollowers(entries, secondHalves(others, theirOperations));
  return {
    // The person chooses between two whole versions, so ours takes nothing from theirs.
    entries: withVersions(entries, ours.entries, conflicts),
    operations: united([
      ...ours.operations,
      ...all.filter((keys) => keys.some((key) => conflicts.has(key))),
    ]),
    conflicts,
    displaced,
  };
}

/** For each line that they split, the new line behind it, which must go wherever we have moved it. */
function secondHalves(
  { entries, order }: Changes,
  operations: Operations,
): Map<Key, Key> {
  const groups = new Map(
    operations.flatMap((keys) => keys.map((key) => [key, keys] as const)),
  );
  const halves = new Map<Key, Key>();
  order?.after.forEach((key, at, keys) => {
    const previous = keys[at - 1];
    if (
      previous &&
      groups.has(key) &&
      groups.get(key) === groups.get(previous) &&
      !entries.get(key)?.before
    )
      halves.set(previous, key);
  });
  return halves;
}

/** To choose between two versions of the lines under `keys` is to give up a text, but not the notes on a line that stays. */
export function withNotesOf(
  givenUp: Entries,
  kept: Entries,
  keys: ReadonlySet<Key>,
): Entries {
  const known = new Set(kept.flatMap(({ notes }) => notes.map(({ id }) => id)));
  return kept.map((line) => {
    const other = keys.has(line.key) ? byKey(givenUp).get(line.key) : undefined;
    const lost = other?.notes.filter(({ id }) => !known.has(id));
    return lost?.length ? withNotes(line, [...line.notes, ...lost]) : line;
  });
}
