/** Carries a draft over to a later revision: its own save, a colleague's or a job's. */
import { applied, difference, inverted, looksSame, mapped } from "./changes";
import { type Draft, settled, startDraft, type Work } from "./draft";
import { merged } from "./merge";
import { united } from "./grouping";
import { byKey, type Entries, type Entry, type Snapshot } from "./page";
import { reframing, sameFrame } from "./reframe";
import { type Step, stepsAfter } from "./undo";

/** The server has stored `sent` as `base`. */
export function stored(draft: Draft, sent: Entries, base: Snapshot): Draft {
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
export function confirmed(unframed: Draft, snapshot: Snapshot): Draft {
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
export function released(draft: Draft): Draft {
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
export function recovered(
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
