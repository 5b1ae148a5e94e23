import type { ReactNode } from "react";
import { count } from "../../theme";
import type { Editing } from "../command";
import { CommandButton } from "../CommandControls";
import { annotationAt, changed, withWordText } from "../model/edits";
import { asOneLine } from "../model/words";
import { RegionTypeSelect } from "../RegionTypeSelect";
import { useStore } from "../../state/Store";

const HINTS = {
  adjust: "Click a line. Click again for its word, then its region.",
  line: "Drag a box around a line, then type its text.",
  word: "Drag a box around a word.",
  region: "Drag a box around the lines of a region.",
};

/** Under the scan while a layout tool is in hand: what to do next, or what can be done with the selection. */
export function SelectionBar({ editing }: { editing: Editing }): ReactNode {
  const { session } = editing;
  const { tool, selected, also, lines } = useStore(session, (view) => view);
  const { entry, line } = session;
  const chosen = selected && annotationAt(session.entries, selected);
  if (tool === "read" || tool === "points" || tool === "table") return null;
  if (!entry || !chosen || !(tool === "adjust" || (tool === "region" && !line)))
    return <div className="floating selection hint">{HINTS[tool]}</div>;
  const kind = selected.word ? "Word" : line ? "Line" : "Region";
  return (
    <div className="floating selection" role="group" aria-label="Selection">
      <strong>
        {also.length
          ? count(also.length + 1, kind.toLowerCase())
          : kind === "Line"
            ? `Line ${lines.indexOf(entry) + 1}`
            : kind}
      </strong>
      {!also.length && !selected.word && (
        <RegionTypeSelect session={session} entry={entry} className="input" />
      )}
      {!also.length && selected.word && (
        <input
          key={chosen.key + chosen.text}
          className="input word"
          aria-label="Text of the word"
          dir="auto"
          spellCheck={false}
          defaultValue={chosen.text}
          onKeyDown={(event) =>
            event.key === "Enter" &&
            !event.nativeEvent.isComposing &&
            (event.preventDefault(), editing.viewer()?.focus())
          }
          onBlur={({ target }) => {
            const text = asOneLine(target.value).trim();
            if (text)
              session.edit(
                changed(session.entries, entry.key, (old) =>
                  withWordText(old, chosen.key, text),
                ),
              );
          }}
        />
      )}
      <span className="divider" />
      {!also.length && <CommandButton editing={editing} name="moveEarlier" />}
      {!also.length && <CommandButton editing={editing} name="moveLater" />}
      {!also.length && line && <CommandButton editing={editing} name="split" />}
      {line && (!selected.word || also.length > 0) && (
        <CommandButton editing={editing} name="join" />
      )}
      <CommandButton editing={editing} name="remove" />
    </div>
  );
}
