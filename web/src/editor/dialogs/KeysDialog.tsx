import type { ReactNode } from "react";
import { Dialog } from "../../theme";
import { type CommandName, COMMANDS } from "../commands";
import { chordLabel } from "../keys";
import { OWN_MODIFIER } from "../transcript/Palette";

type Row = CommandName | [label: string, ...chords: string[]];

const SECTIONS: Record<string, Row[]> = {
  "Moving about": [
    ["Next line", "Enter", "ArrowDown"],
    ["Previous line", "Shift+Enter", "ArrowUp"],
    ["Next doubtful word", "Tab"],
    ["Previous doubtful word", "Shift+Tab"],
    "nextPage",
    "previousPage",
    ["Between text and scan", "Escape"],
    "find",
    "save",
    "publish",
    ["This list", "?", "F1"],
  ],
  Editing: [
    "undo",
    "redo",
    "palette",
    ["One of my characters", `${OWN_MODIFIER}+1…9`],
    "readAgain",
    "split",
    ["Join with the next line", "Mod+J"],
    "moveEarlier",
    "moveLater",
    ["Delete the line", "Mod+K"],
  ],
  "On the scan": [
    "readTool",
    "adjustTool",
    "pointsTool",
    ["Choose a point", ",", "."],
    "lineTool",
    "wordTool",
    "regionTool",
    ["Move the box", "Arrows"],
    ["Resize the box", "Shift+Arrows"],
    ["Select several", "Shift+Click"],
    ["Delete the selection", "Delete"],
    ["Zoom", "+", "-"],
    "fitPage",
    "fitWidth",
    "rotate",
  ],
};

export function KeysDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={onClose}>
      <div className="shortcuts" tabIndex={0}>
        {Object.entries(SECTIONS).map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {rows
                .map((row) =>
                  typeof row === "string"
                    ? [COMMANDS[row].label, COMMANDS[row].keys?.[0] ?? ""]
                    : row,
                )
                .map(([label, ...chords]) => (
                  <div key={label}>
                    <dt>{label}</dt>
                    <dd>
                      {chords.map((chord) => (
                        <kbd key={chord}>{chordLabel(chord)}</kbd>
                      ))}
                    </dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
