/** The draft: base page and revision, local changes, pending remote changes, and undo. */
import { withBox } from "./amending";
import type { Key } from "./annotation";
import { arranged } from "./cells";
import { type Changes, difference, isEmpty } from "./changes";
import { sameBox } from "./geometry";
import { sameMarks } from "./marks";
import type { Ours } from "./merge";
import { type Operations, withCompanions } from "./grouping";
import { withVersions } from "./order";
import { byKey, cached, type Entries, type Entry, type Snapshot } from "./page";
import type { Step } from "./undo";
import { isBlank, wordsSpellText } from "./words";

/** All that is needed to take up unsaved work again on whatever the page has become. */
export interface Work extends Omit<Ours, "entries"> {
  base: Pick<Snapshot, "revision" | "canvas">;
  local: Changes;
  /** Saves that got no answer. One may have been stored, and must not then clash with its author's later typing. */
  unconfirmed: readonly Changes[];
}

export interface Draft extends Work {
  base: Snapshot;
  /** The base with the local changes. */
  entries: Entries;
  /** What the save in flight carries. */
  sent?: Entries;
  /** An input method has text that is not yet final. */
  composing?: boolean;
  /** A revision that waits for the end of that save, whose own it may be, or of that composition. */
  pending?: Snapshot;
  undo: readonly Step[];
  redo: readonly Step[];
}

export function startDraft(base: Snapshot): Draft {
  return {
    base,
    entries: base.entries,
    local: { entries: new Map() },
    unconfirmed: [],
    operations: [],
    conflicts: new Set(),
    undo: [],
    redo: [],
  };
}

/** The entries to save. */
export const outgoing = cached(({ entries, base, conflicts }: Draft): Entries =>
  withVersions(entries, base.entries, conflicts),
);

export function needsSave(draft: Draft): boolean {
  return !isEmpty(
    draft.conflicts.size
      ? difference(draft.base.entries, outgoing(draft))
      : draft.local,
  );
}

/** Whether closing the tab now would leave something that the server lacks. */
export function hasWork({ local, unconfirmed }: Work): boolean {
  return !isEmpty(local) || unconfirmed.length > 0;
}

/** The keys of each open question. */
export function conflictsOf({ conflicts, operations }: Draft): Operations {
  const whole = operations.filter((keys) =>
    keys.some((key) => conflicts.has(key)),
  );
  const grouped = new Set(whole.flat());
  return [
    ...whole,
    ...[...conflicts].filter((key) => !grouped.has(key)).map((key) => [key]),
  ];
}

export function isTouched(line: Entry, base: Entries): boolean {
  const stored = byKey(base).get(line.key);
  if (!sameMarks(line.marks, stored?.marks ?? [])) return true;
  if (line.modelReading === line.text) return false;
  return (
    line.writtenBy === "person" ||
    line.text !== (stored ?? line).text ||
    (!line.writtenBy && line.text !== "")
  );
}

/**
 * The server takes other words under an unchanged text for an edit of the words, and would respell the text. So such a
 * line gets the stored words, in the boxes that they now have.
 */
function withStoredWords(before: Entry, after: Entry): Entry | undefined {
  const texts = ({ words }: Entry): string =>
    JSON.stringify(words.flatMap((word) => (isBlank(word) ? [] : word.text)));
  if (
    before.text !== after.text ||
    !after.words.length ||
    !wordsSpellText(before)
  )
    return undefined;
  if (
    before.words.length ? texts(before) === texts(after) : wordsSpellText(after)
  )
    return undefined;
  const words = before.words.map((word) => {
    const box = after.words.find((old) => old.key === word.key)?.box;
    return box && !sameBox(box, word.box) ? withBox(word, box) : word;
  });
  return { ...after, words };
}

/** Restores the invariants after `base` or `entries` changed. */
export function settled(draft: Draft): Draft {
  const local = difference(draft.base.entries, draft.entries);
  const inOrder = isEmpty(local) ? draft.entries : arranged(draft.entries);
  if (inOrder !== draft.entries) return settled({ ...draft, entries: inOrder });
  const mended = new Map<Key, Entry>();
  for (const [key, { before, after }] of local.entries) {
    const entry = before && after && withStoredWords(before, after);
    if (entry) mended.set(key, entry);
  }
  if (mended.size)
    return settled({
      ...draft,
      entries: draft.entries.map((entry) => mended.get(entry.key) ?? entry),
    });
  const isUnsaved = (key: Key): boolean => local.entries.has(key);
  const conflicts = draft.conflicts.size
    ? new Set(
        [...withCompanions(draft.conflicts, draft.operations)].filter(
          isUnsaved,
        ),
      )
    : draft.conflicts;
  // While a save may be stored, what equals the base can still turn out to be a change.
  const operations = draft.unconfirmed.length
    ? draft.operations
    : draft.operations.filter((keys) => keys.some(isUnsaved));
  return { ...draft, local, conflicts, operations };
}
