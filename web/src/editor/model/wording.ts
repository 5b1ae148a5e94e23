/** How one text differs from another, in the pieces that a reader can follow. */
import { diffArrays, diffChars } from "diff";
import { hasUnspaced } from "./text";

export interface Run {
  value: string;
  added: boolean;
  removed: boolean;
}

/** Beyond this many edits two texts have little in common, and comparing them takes quadratic time. */
const MOST_EDITS = 400;
/** Words that share less than this of their letters were rewritten, not corrected. */
const CORRECTED = 0.6;

function replacement(before: string, after: string): Run[] {
  const letters = diffChars(before, after, { maxEditLength: MOST_EDITS });
  const shared = (letters ?? []).reduce(
    (sum, run) => sum + (run.added || run.removed ? 0 : run.value.length),
    0,
  );
  if (
    letters &&
    (hasUnspaced(before + after) ||
      shared >= CORRECTED * Math.max(before.length, after.length))
  )
    return letters;
  return [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ].filter(({ value }) => value);
}

/** Corrected words differ letter by letter, and rewritten ones whole. */
export function runsBetween(before: string, after: string): Run[] {
  const pieces = (text: string): string[] => text.match(/\s+|\S+/g) ?? [];
  const words = diffArrays(pieces(before), pieces(after), {
    maxEditLength: MOST_EDITS,
  });
  if (!words) return replacement(before, after);
  const runs: Run[] = [];
  let [old, fresh] = ["", ""];
  words.forEach(({ value: tokens, added, removed }, at) => {
    const value = tokens.join("");
    // A space that two rewritten phrases happen to share does not part them.
    const isChanged =
      added ||
      removed ||
      (!value.trim() && !!(old || fresh) && at + 1 < words.length);
    if (isChanged)
      [old, fresh] = [
        old + (added ? "" : value),
        fresh + (removed ? "" : value),
      ];
    else {
      runs.push(...replacement(old, fresh), { value, added, removed });
      [old, fresh] = ["", ""];
    }
  });
  return [...runs, ...replacement(old, fresh)];
}
