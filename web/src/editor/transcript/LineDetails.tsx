import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { markTypeOf } from "../markTypes";
import { describeMark } from "../model/describing";
import { identityOf } from "../model/marks";
import type { Entry } from "../model/page";
import { askAboutMark } from "../session/marks";
import type { Session } from "../session/Session";

/** Under the current line, its marks, each of which opens. Under any line, its private notes. */
export function LineDetails({
  session,
  line,
  current,
}: {
  session: Session;
  line: Entry;
  current: boolean;
}): ReactNode {
  const { text, marks, notes } = line;
  const showsMarks = current && marks.length > 0;
  if (!showsMarks && !notes.length) return null;
  return (
    <div
      className="line-details"
      onMouseDown={(event) =>
        event.target instanceof Element &&
        event.target.closest("button") &&
        event.preventDefault()
      }
    >
      {showsMarks && (
        <div className="chips" role="group" aria-label="Marks of this line">
          {marks.map((mark) => {
            const { icon: Icon, label } = markTypeOf(mark.type);
            return (
              <button
                key={identityOf(mark)}
                type="button"
                aria-label={describeMark(text, mark)}
                disabled={!session.rights.edit}
                onClick={() => askAboutMark(session, line, mark)}
              >
                <Icon aria-hidden />
                <span className="muted">{label}</span>
                <bdi className="truncate">
                  {text.slice(mark.start, mark.end)}
                </bdi>
                {mark.value && (
                  <bdi className="truncate value">{mark.value}</bdi>
                )}
              </button>
            );
          })}
        </div>
      )}
      {notes.map((note) => (
        <button
          key={note.id}
          type="button"
          className="note"
          tabIndex={current ? 0 : -1}
          onClick={() =>
            session.set({ dialog: { name: "notes", line: line.key } })
          }
        >
          <Lock aria-hidden />
          <span>
            <span className="muted">
              Private note
              {note.author && (
                <>
                  {" "}
                  by <bdi>{note.author}</bdi>
                </>
              )}
              :
            </span>{" "}
            <bdi>{note.text}</bdi>
          </span>
        </button>
      ))}
    </div>
  );
}
