import type { ReactNode } from "react";
import { Dialog } from "../../theme";
import { type CommandName, COMMANDS } from "../commands";
import { chordLabel, OWN_MODIFIER } from "../keys";
import { MARK_NAMES } from "../markCommands";

type Row = CommandName | [label: string, ...chords: string[]];

const SECTIONS: Record<string, Row[]> = {
  "Moving about": [
    ["Next line", "Enter", "ArrowDown"],
    ["Previous line", "Shift+Enter", "ArrowUp"],
    ["Next doubtful word", "Tab", "F8"],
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
    "lineType",
    "notes",
  ],
  Marks: [...MARK_NAMES, "changeMark", "removeMark"],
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
  Tables: [
    "tableTool",
    ["Next cell", "Tab"],
    ["Previous cell", "Shift+Tab"],
    ["Up and down the column", "ArrowUp", "ArrowDown"],
    ["Choose a ruling", ",", "."],
    ["Move the ruling", "Arrows"],
    ["Slope it, or pick more cells", "Shift+Arrows"],
    ["Remove the ruling", "Delete"],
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
