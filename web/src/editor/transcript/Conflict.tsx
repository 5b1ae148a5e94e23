import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../theme";
import { sameBox } from "../model/geometry";
import { byKey, type Entry, isLine, sameWords } from "../model/page";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { TextDifference } from "../TextDifference";

function Version({
  entry,
  other,
  side,
}: {
  entry?: Entry;
  other?: Entry;
  side: "before" | "after";
}): ReactNode {
  if (!entry) return <em className="muted">Deleted</em>;
  const [before = "", after = ""] = (
    side === "after" ? [other ?? entry, entry] : [entry, other ?? entry]
  ).map((one) => (isLine(one) ? one.text : one.regionType));
  const { x, y, w, h } = entry.box;
  return (
    <span>
      <TextDifference before={before} after={after} side={side} />
      {other && !sameBox(entry.box, other.box) && (
        <small className="muted">
          {" "}
          Box of {w} × {h} at {x}, {y}
        </small>
      )}
      {other && before === after && !sameWords(entry, other) && (
        <small className="muted">
          {" "}
          With {side === "after" ? "your" : "their"} word boxes
        </small>
      )}
    </span>
  );
}

/** Asks about one conflict at a time, without taking the caret. Every other line goes on being saved. */
export function Conflict({ session }: { session: Session }): ReactNode {
  const draft = useStore(session.page, (state) =>
    state.draft.conflicts.size ? state.draft : undefined,
  );
  const selected = useStore(session, (view) => view.selected?.key);
  const key =
    selected && draft?.conflicts.has(selected)
      ? selected
      : [...(draft?.conflicts ?? [])][0];
  if (!draft || !key) return null;
  const [mine, theirs] = [
    byKey(draft.entries).get(key),
    byKey(draft.base.entries).get(key),
  ];
  const number = session.state.lines.findIndex((line) => line.key === key) + 1;
  const subject = number
    ? `line ${number}`
    : mine || (theirs && !isLine(theirs))
      ? "a region"
      : "a line that you deleted";
  const keep = (side: "mine" | "theirs") => () => {
    session.page.dispatch({ type: "resolve", key, keep: side });
    session.page.saveNow();
    session.set({ wantsFocus: true });
  };
  return (
    <section className="conflict" aria-label="Conflict">
      <div className="heading">
        <Users aria-hidden />
        <strong role="alert">Someone else also changed {subject}</strong>
        {draft.conflicts.size > 1 && (
          <span className="muted">and {draft.conflicts.size - 1} more</span>
        )}
        {number > 0 && key !== selected && (
          <Button variant="quiet" onClick={() => session.write(key, 0)}>
            Go to the line
          </Button>
        )}
      </div>
      <div className="version">
        <span className="muted">Yours</span>
        <Version entry={mine} other={theirs} side="after" />
        <Button onClick={keep("mine")}>Keep mine</Button>
      </div>
      <div className="version">
        <span className="muted">Theirs</span>
        <Version entry={theirs} other={mine} side="before" />
        <Button onClick={keep("theirs")}>Use theirs</Button>
      </div>
    </section>
  );
}
