/** A step of undo is one operation. It is taken back whole, or not at all if somebody has built on it. */
import type { Key } from "./annotation";
import {
  applied,
  type Change,
  type Changes,
  inverted,
  looksSame,
  SINGLE_VALUES,
} from "./changes";
import { overlap, SAME_LINE, sameBox, type Size } from "./geometry";
import { sameMarks } from "./marks";
import { marksClash } from "./mergeMarks";
import { byKey, type Entries, type Entry, sameWords } from "./page";
import { wordsSpellText } from "./words";

export interface Step {
  changes: Changes;
  /** Further edits of the same burst join this step. */
  burst?: string;
  /** See the action `edit`. */
  separable?: boolean;
  /** Entries that belong to the operation though it left them as they were. */
  companions?: readonly Key[];
  /** It removed a line whose ink another has taken since, or somebody has changed one of its companions. */
  superseded?: boolean;
  /** Lines on which somebody else has since moved a box. */
  redrawn?: ReadonlySet<Key>;
}

const MOST_STEPS = 500;

export function withStep(steps: readonly Step[], step: Step): readonly Step[] {
  const last = steps.at(-1);
  if (!step.burst || last?.burst !== step.burst || step.changes.order)
    return [...steps, step].slice(-MOST_STEPS);
  const entries = new Map(last.changes.entries);
  for (const [key, change] of step.changes.entries)
    entries.set(key, {
      before: (entries.get(key) ?? change).before,
      after: change.after,
    });
  return steps.with(-1, { ...last, changes: { ...last.changes, entries } });
}

function movesBoxes({ before, after }: Change): boolean {
  if (!before || !after) return false;
  const moved = (word: Entry["words"][number]): boolean =>
    before.words.some(
      ({ key, text, box }) =>
        key === word.key && text === word.text && !sameBox(box, word.box),
    );
  return !sameBox(before.box, after.box) || after.words.some(moved);
}

/** The steps after somebody else's changes, and after a job's lines gave way to lines that they drew. */
export function stepsAfter(
  steps: readonly Step[],
  others: Changes,
  displaced: ReadonlyMap<Key, Entries>,
): readonly Step[] {
  const grown = [...others.entries.values()].filter(
    ({ before, after }) => after?.text && !sameBox(before?.box, after.box),
  );
  const isTaken = (removed: Entry): boolean => {
    const covers = (entry?: Entry): boolean =>
      !!entry && overlap(entry.box, removed.box) >= SAME_LINE;
    return grown.some(({ before, after }) => covers(after) && !covers(before));
  };
  return steps.map((step) => {
    const own = [...step.changes.entries];
    if (
      own.some(
        ([, { before, after }]) => before?.text && !after && isTaken(before),
      )
    )
      return { ...step, superseded: true };
    if (
      step.companions?.some(
        (key) => others.entries.has(key) && !step.changes.entries.has(key),
      )
    )
      return { ...step, superseded: true };
    const shared = own.filter(
      ([key]) => others.entries.has(key) || displaced.has(key),
    );
    if (!shared.length) return step;
    const redrawn = shared.flatMap(([key]) =>
      movesBoxes(others.entries.get(key) ?? {}) ? key : [],
    );
    const gaveWay = shared.flatMap(([key, { before }]) =>
      before ? [] : (displaced.get(key) ?? []),
    );
    return {
      ...step,
      // Or the step would take in their change, and undo it.
      burst: undefined,
      redrawn: new Set([...(step.redrawn ?? []), ...redrawn]),
      changes: {
        ...step.changes,
        entries: new Map([
          ...own,
          ...gaveWay.map((line): [Key, Change] => [line.key, { before: line }]),
        ]),
      },
    };
  });
}

/** Whether what `change` would replace is still as the step left it. */
function isIntact(
  { before, after }: Change,
  current: Entry | undefined,
  redrawn: boolean,
): boolean {
  if (!before || !after || !current) return looksSame(before, current);
  const holds = (same: (one: Entry, other: Entry) => boolean): boolean =>
    same(before, after) || same(before, current);
  return (
    SINGLE_VALUES.every(holds) &&
    // Somebody's marks would go with the text that they are on.
    (before.text === after.text || sameMarks(before.marks, current.marks)) &&
    !marksClash(before, after, current) &&
    !(redrawn && movesBoxes({ before, after }) && before.text === after.text)
  );
}

/** The entries without the step, or nothing if it cannot be taken back. */
export function undone(
  step: Step,
  entries: Entries,
  canvas: Size,
): Entries | undefined {
  if (step.superseded) return undefined;
  const back = inverted(step.changes);
  const changes = new Map<Key, Change>();
  for (const [key, { before, after }] of back.entries) {
    const current = byKey(entries).get(key);
    const redrawn = !!step.redrawn?.has(key);
    if (!isIntact({ before, after }, current, redrawn)) {
      if (step.separable) continue;
      return undefined;
    }
    if (!before || !after || !current) changes.set(key, { before, after });
    else {
      // Undoing typed text brings back the words that it had, and so their exact boxes, unless somebody has moved them.
      const bringsWords =
        before.text === after.text
          ? !sameWords(before, after)
          : !sameBox(before.box, after.box) ||
            (!redrawn && wordsSpellText(after));
      changes.set(key, {
        before: { ...before, words: bringsWords ? current.words : after.words },
        after,
      });
    }
  }
  return applied({ ...back, entries: changes }, entries, canvas);
}
