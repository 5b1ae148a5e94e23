/** The draft as a pure reducer: base page and revision, local changes, pending remote changes, and undo. */
import { type Key, withBox } from "./annotation";
import {
  applied,
  type Change,
  type Changes,
  clashes,
  difference,
  filtered,
  inverted,
  isEmpty,
  keysOf,
  looksSame,
} from "./changes";
import { overlap, sameBox } from "./geometry";
import {
  byKey,
  cached,
  type Entries,
  type Entry,
  isLine,
  linesOf,
  type Snapshot,
} from "./page";
import { wordsSpellText } from "./words";

/** All that is needed to take up unsaved work again on whatever the page has become. */
export interface Work {
  local: Changes;
  /** Saves that got no answer. One may have been stored, and must not then clash with its author's later typing. */
  unconfirmed: readonly Changes[];
  /** Entries that a colleague changed too. The draft shows ours and saves leave theirs, until the person chooses. */
  conflicts: ReadonlySet<Key>;
}

interface Step {
  changes: Changes;
  burst?: string;
}

export interface Draft extends Work {
  base: Snapshot;
  /** The base with the local changes. */
  entries: Entries;
  /** What the save in flight carries. */
  sent?: Entries;
  /** A revision that came during that save, which may be the save's own. */
  pending?: Snapshot;
  undo: readonly Step[];
  redo: readonly Step[];
}

export type Action =
  /** Successive edits of one burst undo as one. */
  | { type: "edit"; entries: Entries; burst?: string }
  | { type: "undo" | "redo" | "forget-steps" | "sending" }
  | { type: "saved" | "remote"; snapshot: Snapshot }
  | { type: "save-failed"; maybeStored: boolean }
  | { type: "resolve"; key: Key; keep: "mine" | "theirs" }
  | { type: "recover"; work: Work };

const UNDO_STEPS = 500;
const UNCONFIRMED_SAVES = 5;
/** Two boxes that share this much are the same line. */
export const SAME_LINE = 0.5;

export function startDraft(base: Snapshot): Draft {
  return {
    base,
    entries: base.entries,
    local: { entries: new Map() },
    unconfirmed: [],
    conflicts: new Set(),
    undo: [],
    redo: [],
  };
}

/** The entries to save. */
export const outgoing = cached((draft: Draft): Entries =>
  withTheirs(draft, draft.conflicts),
);

export function needsSave(draft: Draft): boolean {
  return !isEmpty(
    draft.conflicts.size
      ? difference(draft.base.entries, outgoing(draft))
      : draft.local,
  );
}

export function isTouched(line: Entry, base: Entries): boolean {
  return (
    line.writtenBy === "person" ||
    line.text !== (byKey(base).get(line.key) ?? line).text ||
    (!line.writtenBy && line.text !== "")
  );
}

export function reduce(draft: Draft, action: Action): Draft {
  switch (action.type) {
    case "edit":
      return edited(draft, action.entries, action.burst);
    case "undo":
      return stepped(draft, "undo", "redo");
    case "redo":
      return stepped(draft, "redo", "undo");
    case "forget-steps":
      return { ...draft, undo: [], redo: [] };
    case "sending": {
      const sent = outgoing(draft);
      return {
        ...draft,
        sent,
        unconfirmed: [
          ...draft.unconfirmed,
          difference(draft.base.entries, sent),
        ].slice(-UNCONFIRMED_SAVES),
      };
    }
    case "saved": {
      const base = action.snapshot;
      const entries = applied(
        difference(draft.sent ?? draft.entries, draft.entries),
        base.entries,
        base.canvas,
      );
      return released(settled({ ...draft, base, entries, unconfirmed: [] }));
    }
    case "save-failed":
      return released(
        action.maybeStored
          ? draft
          : { ...draft, unconfirmed: draft.unconfirmed.slice(0, -1) },
      );
    case "remote":
      if (action.snapshot.revision <= (draft.pending ?? draft.base).revision)
        return draft;
      return draft.sent
        ? { ...draft, pending: action.snapshot }
        : rebased(draft, action.snapshot);
    case "resolve": {
      const conflicts = new Set(
        [...draft.conflicts].filter((key) => key !== action.key),
      );
      return edited(
        { ...draft, conflicts },
        action.keep === "mine"
          ? draft.entries
          : withTheirs(draft, new Set([action.key])),
      );
    }
    case "recover": {
      const { entries, conflicts } = merged(
        action.work,
        draft.entries,
        draft.base,
      );
      return edited(
        { ...draft, conflicts: new Set([...draft.conflicts, ...conflicts]) },
        entries,
      );
    }
  }
}

function edited(draft: Draft, entries: Entries, burst?: string): Draft {
  const changes = difference(draft.entries, entries);
  if (isEmpty(changes)) return draft;
  const last = draft.undo.at(-1);
  if (burst && last?.burst === burst && !changes.order) {
    const joined = new Map(last.changes.entries);
    for (const [key, change] of changes.entries)
      joined.set(key, {
        before: (joined.get(key) ?? change).before,
        after: change.after,
      });
    return settled({
      ...draft,
      entries,
      undo: draft.undo.with(-1, {
        burst,
        changes: { ...last.changes, entries: joined },
      }),
      redo: [],
    });
  }
  return settled({
    ...draft,
    entries,
    undo: [...draft.undo, { changes, burst }].slice(-UNDO_STEPS),
    redo: [],
  });
}

/** Takes back one step, except on lines that a colleague has since written or deleted. */
function stepped(
  draft: Draft,
  from: "undo" | "redo",
  to: "undo" | "redo",
): Draft {
  const step = draft[from].at(-1);
  if (!step) return draft;
  const changes = filtered(inverted(step.changes), ({ before }, key) => {
    const current = byKey(draft.entries).get(key);
    return current?.text === before?.text || current?.writtenBy === "model";
  });
  const entries = applied(changes, draft.entries, draft.base.canvas);
  return settled({
    ...draft,
    entries,
    [from]: draft[from].slice(0, -1),
    [to]: [...draft[to], { changes: difference(draft.entries, entries) }],
  });
}

function released(draft: Draft): Draft {
  const idle = { ...draft, sent: undefined, pending: undefined };
  return draft.pending
    ? reduce(idle, { type: "remote", snapshot: draft.pending })
    : idle;
}

function rebased(draft: Draft, base: Snapshot): Draft {
  return settled({
    ...draft,
    base,
    ...merged(draft, base.entries, base),
    unconfirmed: [],
  });
}

function merged(
  work: Work,
  theirs: Entries,
  { canvas }: Snapshot,
): Pick<Draft, "entries" | "conflicts"> {
  const mine = new Map<Key, Change>(work.local.entries);
  for (const [key, sent] of work.unconfirmed.flatMap((changes) => [
    ...changes.entries,
  ])) {
    const stored =
      looksSame(sent.after, byKey(theirs).get(key)) &&
      !looksSame(sent.before, sent.after);
    if (stored)
      mine.set(key, {
        before: sent.after,
        after: (work.local.entries.get(key) ?? { after: sent.before }).after,
      });
  }
  const conflicts = new Set(work.conflicts);
  const drawn: Entry[] = [];
  for (const [key, change] of mine) {
    const current = byKey(theirs).get(key);
    // A person wins over a model without being asked.
    const byModel =
      current?.writtenBy === "model" &&
      current.text !== change.before?.text &&
      change.before?.writtenBy !== "person";
    if (!byModel && clashes(change, current)) conflicts.add(key);
    // The person chooses between two whole versions, so ours takes nothing from theirs.
    if (conflicts.has(key))
      mine.set(key, { before: current, after: change.after });
    if (!change.before && !current && change.after && isLine(change.after))
      drawn.push(change.after);
  }
  // As the job itself does for lines that were saved in time.
  const known = new Set(work.local.order?.before);
  const repeats = (line: Entry): boolean =>
    line.writtenBy === "model" &&
    !known.has(line.key) &&
    !mine.has(line.key) &&
    drawn.some(({ box }) => overlap(box, line.box) >= SAME_LINE);
  for (const line of linesOf(theirs).filter(repeats))
    mine.set(line.key, { before: line });
  return {
    entries: applied(
      { entries: mine, order: work.local.order },
      theirs,
      canvas,
    ),
    conflicts,
  };
}

function withTheirs({ base, entries }: Draft, keys: ReadonlySet<Key>): Entries {
  if (!keys.size) return entries;
  const changes = new Map(
    [...keys].map((key) => [
      key,
      { before: byKey(entries).get(key), after: byKey(base.entries).get(key) },
    ]),
  );
  const after = keysOf(base.entries);
  const before = after.filter(
    (key) => !keys.has(key) || byKey(entries).has(key),
  );
  return applied(
    { entries: changes, order: { before, after } },
    entries,
    base.canvas,
  );
}

/** Restores the invariants after `base` or `entries` changed. */
function settled(draft: Draft): Draft {
  const local = difference(draft.base.entries, draft.entries);
  // The server would take outdated words under an unchanged text for an edit of the words, and put the old text back.
  const mended = new Map<Key, Entry>();
  for (const [key, { before, after }] of local.entries) {
    if (
      !before ||
      !after ||
      before.text !== after.text ||
      wordsSpellText(after) ||
      !wordsSpellText(before)
    )
      continue;
    const words = before.words.map((word) => {
      const box = after.words.find((old) => old.key === word.key)?.box;
      return box && !sameBox(box, word.box) ? withBox(word, box) : word;
    });
    mended.set(key, { ...after, words });
  }
  if (mended.size)
    return settled({
      ...draft,
      entries: draft.entries.map((entry) => mended.get(entry.key) ?? entry),
    });
  const open = [...draft.conflicts].filter((key) => local.entries.has(key));
  return {
    ...draft,
    local,
    conflicts:
      open.length === draft.conflicts.size ? draft.conflicts : new Set(open),
  };
}
