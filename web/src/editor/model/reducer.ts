/** All that can happen to a draft, as a pure reducer. */
import type { Key } from "./annotation";
import { arranged } from "./cells";
import { difference, isEmpty } from "./changes";
import { type Draft, outgoing, settled, type Work } from "./draft";
import { withNotesOf } from "./merge";
import { united, withCompanions } from "./grouping";
import { placedByPosition, withVersions } from "./order";
import type { Entries, Entry, Snapshot } from "./page";
import { confirmed, recovered, released, stored } from "./rebasing";
import { type Step, stepsAfter, undone, withStep } from "./undo";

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
