import type { ReactNode } from "react";
import { count } from "../../theme";
import {
  type Change,
  difference,
  looksSame,
  sameCellPoint,
} from "../model/changes";
import { detailsOnlyIn } from "../model/describing";
import { sameBox, sameShape } from "../model/geometry";
import {
  type Entries,
  isLine,
  isRegion,
  linesOf,
  sameWords,
} from "../model/page";
import { TextDifference } from "../TextDifference";

const MOST_SHOWN = 500;

function noteOf({ before, after }: Change): string {
  if (!before || !after) return before ? "deleted" : "added";
  if (!sameBox(before.box, after.box)) return "box changed";
  if (!sameShape(before, after)) return "outline or baseline changed";
  if (before.direction !== after.direction) return "direction changed";
  if (!sameCellPoint(before, after)) return "moved to another cell";
  return looksSame(before, after) ? "word boxes changed" : "";
}

function Details({ before, after }: Change): ReactNode {
  const [gone, come] = [
    detailsOnlyIn(before, after),
    detailsOnlyIn(after, before),
  ];
  return (
    gone.length + come.length > 0 && (
      <span className="difference details">
        {gone.length > 0 && <del>{gone.join("; ")}</del>}{" "}
        {come.length > 0 && <ins>{come.join("; ")}</ins>}
      </span>
    )
  );
}

export function Comparison({
  before,
  after,
}: {
  before: Entries;
  after: Entries;
}): ReactNode {
  const numbers = new Map(
    [before, after].flatMap((entries) =>
      linesOf(entries).map(({ key }, at) => [key, at + 1] as const),
    ),
  );
  const changes = [...difference(before, after).entries].flatMap(
    ([key, change]) => {
      const entry = change.after ?? change.before;
      const visible =
        !change.before ||
        !change.after ||
        !looksSame(change.before, change.after) ||
        change.before.direction !== change.after.direction ||
        !sameWords(change.before, change.after);
      return entry && visible && (isLine(entry) || isRegion(entry))
        ? [{ key, entry, ...change }]
        : [];
    },
  );
  changes.sort(
    (one, other) =>
      (numbers.get(one.key) ?? numbers.size + 1) -
      (numbers.get(other.key) ?? numbers.size + 1),
  );
  if (!changes.length)
    return (
      <p className="muted">
        {linesOf(after).some(
          (line, at) => line.key !== linesOf(before)[at]?.key,
        )
          ? "The reading order changed."
          : "No line differs."}
      </p>
    );
  return (
    <ol className="changes">
      {changes.slice(0, MOST_SHOWN).map((change) => (
        <li key={change.key}>
          <span className="number muted">{numbers.get(change.key)}</span>
          {isLine(change.entry) ? (
            <TextDifference
              before={change.before?.text ?? ""}
              after={change.after?.text ?? ""}
            />
          ) : (
            <span className="muted">
              Region:{" "}
              {[...new Set([change.before?.kind, change.after?.kind])]
                .filter(Boolean)
                .join(" → ")}
            </span>
          )}
          <small className="muted">{noteOf(change)}</small>
          <Details before={change.before} after={change.after} />
        </li>
      ))}
      {changes.length > MOST_SHOWN && (
        <li className="muted">
          <span />
          and {count(changes.length - MOST_SHOWN, "more change")}
        </li>
      )}
    </ol>
  );
}
