import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "../../state/Store";
import { Button, count } from "../../theme";
import { sameCellPoint, wordsLookSame } from "../model/changes";
import { detailsOnlyIn } from "../model/describing";
import { conflictsOf } from "../model/draft";
import { sameShape } from "../model/geometry";
import { byKey, type Entries, isLine } from "../model/page";
import type { Session } from "../session/Session";
import { TextDifference } from "../TextDifference";

function textOf(entries: Entries): string {
  return entries
    .map((entry) =>
      isLine(entry) ? entry.text : `Region: ${entry.kind ?? "unknown"}`,
    )
    .join("\n");
}

/** What tells two versions of one line apart, besides their text. */
function detailOf(
  [own, ...more]: Entries,
  [other, ...others]: Entries,
  whose: string,
): string {
  if (more.length) return count(more.length + 1, "line");
  if (!own || !other || others.length) return "";
  if (!sameCellPoint(own, other)) return `In ${whose} choice of cell`;
  if (!sameShape(own, other)) return `With ${whose} box or outline`;
  return own.text === other.text && !wordsLookSame(own, other)
    ? `With ${whose} word boxes`
    : "";
}

function Version({
  mine,
  theirs,
  side,
}: {
  mine: Entries;
  theirs: Entries;
  side: "mine" | "theirs";
}): ReactNode {
  const [own, other] = side === "mine" ? [mine, theirs] : [theirs, mine];
  if (!own.length) return <em className="muted">Deleted</em>;
  const details = own
    .flatMap((entry) => detailsOnlyIn(entry, byKey(other).get(entry.key)))
    .join("; ");
  return (
    <span
      className="lines-of-version"
      tabIndex={own.length > 1 || details ? 0 : undefined}
    >
      <TextDifference
        before={textOf(theirs.length ? theirs : own)}
        after={textOf(mine.length ? mine : own)}
        side={side === "mine" ? "after" : "before"}
      />{" "}
      <small className="muted">
        {[
          detailOf(own, other, side === "mine" ? "your" : "their"),
          details && `With ${details}`,
        ]
          .filter(Boolean)
          .join(". ")}
      </small>
    </span>
  );
}

/** Asks about one conflict at a time, with all of its lines, and without taking the caret. Every other line goes on being saved. */
export function Conflict({ session }: { session: Session }): ReactNode {
  const draft = useStore(session.page, (state) =>
    state.draft.conflicts.size ? state.draft : undefined,
  );
  const selected = useStore(session, (view) => view.selected?.key ?? "");
  const all = draft ? conflictsOf(draft) : [];
  const keys = new Set(all.find((one) => one.includes(selected)) ?? all[0]);
  const [key] = keys;
  if (!draft || !key) return null;
  const within = (entries: Entries): Entries =>
    entries.filter((entry) => keys.has(entry.key));
  const [mine, theirs] = [within(draft.entries), within(draft.base.entries)];
  const { lines } = session.state;
  const [first, ...more] = within(lines);
  let subject = [...mine, ...theirs].some(isLine)
    ? "a line that you deleted"
    : "a region";
  if (first)
    subject = `line ${lines.indexOf(first) + 1}${more.length ? ` and ${more.length} more` : ""}`;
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
        {all.length > 1 && (
          <span className="muted">1 of {all.length} to decide</span>
        )}
        {first && !keys.has(selected) && (
          <Button variant="quiet" onClick={() => session.write(first.key, 0)}>
            Go to the line
          </Button>
        )}
      </div>
      <div className="version">
        <span className="muted">Yours</span>
        <Version mine={mine} theirs={theirs} side="mine" />
        <Button onClick={keep("mine")}>Keep mine</Button>
      </div>
      <div className="version">
        <span className="muted">Theirs</span>
        <Version mine={mine} theirs={theirs} side="theirs" />
        <Button onClick={keep("theirs")}>Use theirs</Button>
      </div>
    </section>
  );
}
