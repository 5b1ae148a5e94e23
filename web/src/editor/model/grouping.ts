/**
 * Which entries belong to one operation. Half of a split or a join loses or doubles text, so the entries of one are
 * merged, saved and undone together.
 */
import type { Key } from "./annotation";
import type { Change, Changes } from "./changes";
import { type Box, isLevelWith, overlap, SAME_LINE, sameBox } from "./geometry";
import { isLine } from "./page";

/** The keys of each operation on more than one entry. */
export type Operations = readonly (readonly Key[])[];

/** Operations that share an entry become one. */
export function united(operations: Operations): Operations {
  const groups = new Map<Key, Key[]>();
  for (const keys of operations) {
    let own: Key[] = [];
    for (const key of keys) {
      let other = groups.get(key) ?? [key];
      if (other === own) continue;
      if (other.length > own.length) [own, other] = [other, own];
      for (const member of other) own.push(member);
      for (const member of [key, ...other]) groups.set(member, own);
    }
  }
  return [...new Set(groups.values())].filter((keys) => keys.length > 1);
}

/** `keys`, and all that share one of these united operations with them. */
export function withCompanions(
  keys: Iterable<Key>,
  operations: Operations,
): Set<Key> {
  const own = new Set(keys);
  return new Set([
    ...own,
    ...operations.filter((group) => group.some((key) => own.has(key))).flat(),
  ]);
}

/** Whether a person's line is new and level with the box of one that went, or has grown into it. */
function mayHaveTaken({ before, after }: Change, gone: Box): boolean {
  if (after?.writtenBy !== "person") return false;
  if (!before && isLevelWith(gone, after.box)) return true;
  return overlap(gone, after.box) > (before ? overlap(gone, before.box) : 0);
}

/** A revision does not say how it came about, so this reads its splits and joins from what it changed. */
export function operationsIn({ entries, order }: Changes): Operations {
  const reshaped = [...entries].filter(([, { before, after }]) => {
    const entry = before ?? after;
    return entry && isLine(entry) && !sameBox(before?.box, after?.box);
  });
  const pairs: [Key, Key][] = [];

  // Words that went to another line, and ink that another line now covers.
  const owners = new Map(
    [...entries].flatMap(
      ([key, { before }]) =>
        before?.words.map((word) => [word.key, key] as const) ?? [],
    ),
  );
  for (const [key, { after }] of entries)
    for (const word of after?.words ?? []) {
      const owner = owners.get(word.key);
      if (owner && owner !== key) pairs.push([owner, key]);
    }
  for (const [key, { before }] of reshaped)
    for (const [other, { after }] of before ? reshaped : [])
      if (
        before &&
        after &&
        key !== other &&
        overlap(before.box, after.box) >= SAME_LINE
      )
        pairs.push([key, other]);

  // A line that went, and those that may hold its text: a join that was split again leaves no other trace.
  for (const [key, { before, after }] of reshaped)
    if (before?.text && !after)
      for (const [other, change] of reshaped)
        if (mayHaveTaken(change, before.box)) pairs.push([key, other]);

  // Lines that came or went right behind one that changed. A job adds lines, but splits none.
  function follow(
    keys: readonly Key[],
    isOneSided: (change: Change) => boolean,
  ): void {
    let leader: Key | undefined;
    for (const key of keys) {
      const change = entries.get(key);
      const { before, after } = change ?? {};
      if (change && isOneSided(change)) {
        if (leader) pairs.push([leader, key]);
      } else
        leader =
          before &&
          after &&
          (before.text !== after.text || !sameBox(before.box, after.box))
            ? key
            : undefined;
    }
  }
  follow(
    order?.before ?? [],
    ({ before, after }) => !after && !!before && isLine(before),
  );
  follow(
    order?.after ?? [],
    ({ before, after }) => !before && after?.writtenBy === "person",
  );
  return united(pairs);
}
