/** The draft as a pure reducer: base page and revision, local changes, pending remote changes, and undo. */
import { type Key, withBox } from "./annotation";
import { arranged } from "./cells";
import {
  applied,
  type Changes,
  difference,
  inverted,
  isEmpty,
  looksSame,
  mapped,
} from "./changes";
import { sameBox } from "./geometry";
import { sameMarks } from "./marks";
import { merged, type Ours, withNotesOf } from "./merge";
import { type Operations, united, withCompanions } from "./grouping";
import { placedByPosition, withVersions } from "./order";
import { byKey, cached, type Entries, type Entry, type Snapshot } from "./page";
import { reframing, sameFrame } from "./reframe";
import { type Step, stepsAfter, undone, withStep } from "./undo";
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

export type Action =
  /** One operation. Successive edits of one burst undo as one. Each entry of a separable edit stands for itself. */
  | { type: "edit"; entries: Entries; burst?: string; separable?: boolean }
  /** Takes in a line that a job has reported but not committed. It is not the person's doing, so it does not undo. */
  | { type: "adopt"; line: Entry }
  | { type: "undo" | "redo" | "forget-steps" | "sending" }
  | { type: "compose"; composing: boolean }
  /** `confirm` brings the revision right after the base, which shows whether an unanswered save was stored. */
  | { type: "saved" | "remote" | "confirm"; snapshot: Snapshot }
  | { type: "save-failed"; maybeStored: boolean }
  /** Decides the whole conflict that `key` is part of. */
  | { type: "resolve"; key: Key; keep: "mine" | "theirs" }
  /** For a draft with no work of its own. `history` has the work's base and the revision after it, as far as they are known. */
  | { type: "recover"; work: Work; history: readonly Snapshot[] };

const UNCONFIRMED_SAVES = 5;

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

export function reduce(draft: Draft, action: Action): Draft {
  switch (action.type) {
    case "edit":
      return edited(draft, arranged(action.entries), action);
    case "adopt":
      return settled({
        ...draft,
        entries: placedByPosition(draft.entries, action.line),
      });
    case "undo":
      return stepped(draft, "undo", "redo");
    case "redo":
      return stepped(draft, "redo", "undo");
    case "forget-steps":
      return { ...draft, undo: [], redo: [] };
    case "compose":
      return action.composing === !!draft.composing
        ? draft
        : released({ ...draft, composing: action.composing });
    case "sending": {
      const sent = outgoing(draft);
      const unconfirmed = [
        ...draft.unconfirmed,
        difference(draft.base.entries, sent),
      ];
      return {
        ...draft,
        sent,
        unconfirmed: unconfirmed.slice(-UNCONFIRMED_SAVES),
      };
    }
    case "saved":
      return released(
        stored(
          { ...draft, sent: undefined },
          draft.sent ?? draft.entries,
          action.snapshot,
        ),
      );
    case "save-failed":
      // A pending revision may be built on that save. It is fetched again, once that is known.
      if (action.maybeStored)
        return { ...draft, sent: undefined, pending: undefined };
      return released(
        settled({
          ...draft,
          sent: undefined,
          unconfirmed: draft.unconfirmed.slice(0, -1),
        }),
      );
    case "confirm":
      return draft.sent || action.snapshot.revision !== draft.base.revision + 1n
        ? draft
        : confirmed(draft, action.snapshot);
    case "remote":
      if (action.snapshot.revision <= (draft.pending ?? draft.base).revision)
        return draft;
      return released({ ...draft, pending: action.snapshot });
    case "resolve": {
      const keys = withCompanions([action.key], draft.operations);
      const conflicts = new Set(
        [...draft.conflicts].filter((key) => !keys.has(key)),
      );
      const [kept, givenUp] =
        action.keep === "mine"
          ? [draft.entries, draft.base.entries]
          : [
              withVersions(draft.entries, draft.base.entries, keys),
              draft.entries,
            ];
      return edited({ ...draft, conflicts }, withNotesOf(givenUp, kept, keys), {
        companions: [...keys],
      });
    }
    case "recover": {
      const { entries, operations, conflicts, unconfirmed } = recovered(
        action.work,
        action.history,
        draft.base,
      );
      const undo = stepsAfter(
        draft.undo,
        difference(draft.entries, entries),
        new Map(),
      );
      return settled({
        ...draft,
        entries,
        operations,
        conflicts,
        unconfirmed,
        undo,
        redo: [],
      });
    }
  }
}

function withOperation(
  draft: Draft,
  entries: Entries,
  { changes, separable, companions = [] }: Step,
): Draft {
  const keys = [...changes.entries.keys(), ...companions];
  const operations =
    keys.length > 1 && !separable
      ? united([...draft.operations, keys])
      : draft.operations;
  return settled({ ...draft, entries, operations });
}

function edited(
  draft: Draft,
  entries: Entries,
  { burst, separable, companions }: Omit<Step, "changes">,
): Draft {
  const step = {
    changes: difference(draft.entries, entries),
    burst,
    separable,
    companions,
  };
  if (isEmpty(step.changes)) return draft;
  return withOperation(
    { ...draft, undo: withStep(draft.undo, step), redo: [] },
    entries,
    step,
  );
}

/** A step that cannot be taken back is dropped, and the entries stay as they are. */
function stepped(
  draft: Draft,
  from: "undo" | "redo",
  to: "undo" | "redo",
): Draft {
  const step = draft[from].at(-1);
  if (!step) return draft;
  const rest = { ...draft, [from]: draft[from].slice(0, -1) };
  const entries = undone(step, draft.entries, draft.base.canvas);
  if (!entries) return rest;
  const back = {
    changes: difference(draft.entries, entries),
    separable: step.separable,
    companions: step.companions,
  };
  return withOperation(
    { ...rest, [to]: withStep(draft[to], back) },
    entries,
    back,
  );
}

/** The server has stored `sent` as `base`. */
function stored(draft: Draft, sent: Entries, base: Snapshot): Draft {
  const entries = applied(
    difference(sent, draft.entries),
    base.entries,
    base.canvas,
  );
  const next = settled({ ...draft, base, entries, unconfirmed: [] });
  // Lines that are saved no longer hold one another up.
  const operations = next.operations.map((keys) =>
    keys.some((key) => next.conflicts.has(key))
      ? keys
      : keys.filter((key) => next.local.entries.has(key)),
  );
  return { ...next, operations: united(operations) };
}

/** A save can be stored only on its base, so any later revision ends the doubt. */
function confirmed(unframed: Draft, snapshot: Snapshot): Draft {
  const draft = reframed(unframed, snapshot);
  const sent = draft.unconfirmed
    .map((changes) => applied(changes, draft.base.entries, draft.base.canvas))
    .findLast(
      (entries) =>
        entries.length === snapshot.entries.length &&
        snapshot.entries.every(
          (entry, at) =>
            entry.key === entries[at]?.key && looksSame(entry, entries[at]),
        ),
    );
  return sent
    ? stored(draft, sent, snapshot)
    : settled({ ...draft, unconfirmed: [] });
}

/** Takes in the pending revision, unless something still holds it back. */
function released(draft: Draft): Draft {
  const { pending } = draft;
  if (!pending || draft.sent || draft.composing) return draft;
  const idle = { ...draft, pending: undefined };
  return pending.revision > draft.base.revision
    ? rebased(confirmed(idle, pending), pending)
    : idle;
}

function rebased(draft: Draft, base: Snapshot): Draft {
  const { displaced, ...ours } = merged(
    draft.base.entries,
    draft,
    base.entries,
    base.canvas,
  );
  const others = difference(draft.base.entries, base.entries);
  return settled({
    ...draft,
    ...ours,
    base,
    undo: stepsAfter(draft.undo, others, displaced),
    redo: stepsAfter(draft.redo, others, new Map()),
  });
}

/** The draft in the frame of `page`, if a colleague has turned the page or replaced its image. */
function reframed(draft: Draft, page: Snapshot): Draft {
  const { base } = draft;
  if (sameFrame(base.canvas, page.canvas)) return draft;
  const carry = reframing(base.canvas, base.entries, page);
  const carryStep = (step: Step): Step => ({
    ...step,
    changes: mapped(step.changes, carry),
  });
  return settled({
    ...draft,
    base: { ...base, canvas: page.canvas, entries: base.entries.map(carry) },
    entries: draft.entries.map(carry),
    unconfirmed: draft.unconfirmed.map((changes) => mapped(changes, carry)),
    undo: draft.undo.map(carryStep),
    redo: draft.redo.map(carryStep),
  });
}

/** Rebuilds the draft that the work came from, and brings that up to date. */
function recovered(
  work: Work,
  [known, next]: readonly Snapshot[],
  now: Snapshot,
): Draft {
  const { canvas } = now;
  const touched = [...work.local.entries.values()].flatMap(
    ({ before }) => before ?? [],
  );
  const carry = sameFrame(work.base.canvas, canvas)
    ? (entry: Entry) => entry
    : reframing(work.base.canvas, touched, known ?? now);
  const local = mapped(work.local, carry);
  const unconfirmed = work.unconfirmed.map((changes) => mapped(changes, carry));
  const isCurrent = work.base.revision === now.revision;
  // Without its base, the work's own lines say what that had.
  const guessed = (): Snapshot => {
    const entries = new Map(
      [...unconfirmed, local].flatMap((changes) =>
        Array.from(changes.entries, ([key, { before }]) => [
          key,
          { before: byKey(now.entries).get(key), after: before },
        ]),
      ),
    );
    return {
      ...now,
      entries: applied({ ...inverted(local), entries }, now.entries, canvas),
    };
  };
  const base = isCurrent ? now : (known ?? guessed());
  const draft = settled({
    ...startDraft(base),
    entries: applied(local, base.entries, canvas),
    operations: work.operations,
    conflicts: work.conflicts,
    unconfirmed,
  });
  return isCurrent
    ? draft
    : rebased(confirmed(next ? confirmed(draft, next) : draft, now), now);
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
function settled(draft: Draft): Draft {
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
