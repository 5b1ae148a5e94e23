import { diffChars } from "diff";
import type { ReactNode } from "react";

/** Beyond this many edits two texts have little in common, and comparing them takes quadratic time. */
const MOST_EDITS = 400;

/** `side` shows one of the texts alone, with what the other lacks marked. */
export function TextDifference({
  before,
  after,
  side,
}: {
  before: string;
  after: string;
  side?: "before" | "after";
}): ReactNode {
  const runs = diffChars(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return (
    <span className="difference" dir="auto">
      {runs.map(({ value, added, removed }, at) => {
        if (!added && !removed) return value;
        if (side)
          return added === (side === "after") && <mark key={at}>{value}</mark>;
        return added ? (
          <ins key={at}>{value}</ins>
        ) : (
          <del key={at}>{value}</del>
        );
      })}
    </span>
  );
}
