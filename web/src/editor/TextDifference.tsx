import type { ReactNode } from "react";
import { runsBetween } from "./model/wording";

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
  const runs = runsBetween(before, after);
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
