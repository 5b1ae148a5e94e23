/** Every action that has a key, a button or a menu item. Buttons, menus, the key handler and the list of keys all read this. */
import {
  ArrowDown,
  ArrowUp,
  ChevronDown,
  ChevronLeft,
  ChevronRight,
  ChevronUp,
  Hand,
  Languages,
  History,
  Keyboard,
  type LucideIcon,
  Table2,
  Maximize,
  Merge,
  MousePointer2,
  Omega,
  RectangleHorizontal,
  Redo2,
  RotateCw,
  ScanText,
  Scissors,
  Search,
  Spline,
  SquareDashed,
  Trash2,
  Undo2,
  WholeWord,
  ZoomIn,
  ZoomOut,
} from "lucide-react";
import { type Action, type Command, type Editing, inText } from "./command";
import { MARK_COMMANDS } from "./markCommands";
import { isTouched } from "./model/draft";
import { type Direction, removed, type Target } from "./model/edits";
import { shifted } from "./model/shifting";
import { type Match, nextMatch } from "./model/find";
import { byKey, type Entry } from "./model/page";
import { doubtfulSpans } from "./model/words";
import { stopAfter } from "./model/rows";
import { moveToCell } from "./session/grids";
import { askToPublish } from "./header/publishing";
import { transcribeLine } from "./session/operations";
import {
  joinLines,
  joinWords,
  splitIntoWords,
  splitLine,
} from "./session/restructuring";
import type { Session, Tool } from "./session/Session";

function tool(
  name: Tool,
  label: string,
  icon: LucideIcon,
  key: string,
): Command {
  return {
    label,
    icon,
    keys: [key],
    pressed: ({ session }) => session.state.tool === name,
    action: ({ session, viewer }) =>
      session.rights.edit &&
      (() => {
        const { selected } = session.state;
        session.set({
          tool: name,
          also: [],
          selected:
            selected && name !== "adjust" ? { key: selected.key } : selected,
        });
        viewer()?.focus();
      }),
  };
}

/** For commands on a selection that is in the draft. */
function onSelection(
  action: (
    session: Session,
    selected: Target,
    line: Entry | undefined,
  ) => Action,
): Command["action"] {
  return ({ session }) => {
    const { selected } = session.state;
    return (
      session.rights.edit &&
      selected &&
      byKey(session.entries).has(selected.key) &&
      action(session, selected, session.line)
    );
  };
}

function move(direction: Direction): Command["action"] {
  return onSelection((session, selected, line) => () => {
    // Moving an input in the document takes the focus from it.
    const wantsFocus = inText();
    if (selected.word || !line || !moveToCell(session, line, direction))
      session.edit(shifted(session.entries, selected, direction));
    session.set({ wantsFocus });
  });
}

function goToLine(direction: Direction): Command["action"] {
  return ({ session }) => {
    const { lines, rows } = session.state;
    const next = session.line
      ? stopAfter(rows, session.line, direction, "line")
      : direction > 0 && lines[0] && { line: lines[0] };
    return next && (() => session.goTo(next));
  };
}

function step(type: "undo" | "redo"): Command["action"] {
  return ({ session }) =>
    session.page.draft[type].length > 0 && (() => session.step(type, inText()));
}

export function doubts(session: Session): Match[] {
  const base = session.page.draft.base.entries;
  return session.state.lines.flatMap((line) =>
    doubtfulSpans(line, isTouched(line, base)).map(({ start, end }) => ({
      key: line.key,
      start,
      end,
    })),
  );
}

/** Selects the next doubtful word, so that typing replaces it. False when there is none that way. */
export function goToDoubt(
  session: Session,
  direction: Direction,
  wrap = false,
): boolean {
  const { lines, caret } = session.state;
  const all = doubts(session);
  const next =
    nextMatch(
      all,
      lines,
      session.line && { key: session.line.key, ...caret },
      direction,
    ) ?? (wrap ? all[0] : undefined);
  if (next) session.write(next.key, next.start, next.end);
  return !!next;
}

const table = {
  ...MARK_COMMANDS,
  previousPage: {
    label: "Previous page",
    icon: ChevronLeft,
    keys: ["PageUp"],
    action: ({ pageTurn }) => pageTurn(-1),
  },
  nextPage: {
    label: "Next page",
    icon: ChevronRight,
    keys: ["PageDown"],
    action: ({ pageTurn }) => pageTurn(1),
  },
  previousLine: {
    label: "Previous line",
    icon: ChevronUp,
    action: goToLine(-1),
  },
  nextLine: { label: "Next line", icon: ChevronDown, action: goToLine(1) },
  nextDoubt: {
    label: "Next doubtful word",
    keys: ["F8"],
    action:
      ({ session }) =>
      () =>
        goToDoubt(session, 1, true),
  },
  find: {
    label: "Find and replace",
    icon: Search,
    keys: ["Mod+F"],
    action:
      ({ session }) =>
      () =>
        session.set({ finding: session.state.finding + 1 }),
  },
  palette: {
    label: "Special characters",
    icon: Omega,
    keys: ["Mod+."],
    pressed: ({ session }) => session.state.palette,
    action: ({ session }) =>
      session.rights.edit &&
      (() => session.set({ palette: !session.state.palette })),
  },
  undo: { label: "Undo", icon: Undo2, keys: ["Mod+Z"], action: step("undo") },
  redo: {
    label: "Redo",
    icon: Redo2,
    keys: ["Mod+Shift+Z", "Mod+Y"],
    action: step("redo"),
  },
  save: {
    label: "Save now",
    keys: ["Mod+S"],
    action: ({ session }) => session.page.saveNow,
  },
  publish: {
    label: "Publish",
    keys: ["Mod+Shift+Enter"],
    action: ({ session }) =>
      session.rights.release && (() => askToPublish(session)),
  },
  history: {
    label: "History",
    icon: History,
    action:
      ({ session }) =>
      () =>
        session.set({ dialog: { name: "history" } }),
  },
  keys: {
    label: "Keyboard shortcuts",
    icon: Keyboard,
    keys: ["?", "F1", "Mod+/"],
    action:
      ({ session }) =>
      () =>
        session.set({ dialog: { name: "keys" } }),
  },

  readAgain: {
    label: "Transcribe this line again",
    icon: ScanText,
    keys: ["Mod+E"],
    action: onSelection(
      (session, _, line) => line && (() => transcribeLine(session, line)),
    ),
  },
  split: {
    label: "Split the line here",
    icon: Scissors,
    keys: ["Mod+Enter"],
    action: onSelection(
      (session, _, line) => line && (() => splitLine(session, line, inText())),
    ),
  },
  join: {
    label: "Join lines",
    icon: Merge,
    keys: ["Mod+J"],
    action: onSelection((session, selected, line) => {
      const { also, lines } = session.state;
      if (selected.word)
        return (
          also.length > 0 && (() => joinWords(session, [selected, ...also]))
        );
      if (!line) return false;
      const at = lines.indexOf(line);
      const chosen = also.length
        ? lines.filter(
            ({ key }) =>
              key === line.key || also.some((other) => other.key === key),
          )
        : lines.slice(at, at + 2);
      return chosen.length > 1 && (() => joinLines(session, chosen, inText()));
    }),
  },
  wordBoxes: {
    label: "Make word boxes",
    icon: WholeWord,
    action: onSelection(
      (session, _, line) =>
        line &&
        !line.words.length &&
        !!line.text.trim() &&
        (() => splitIntoWords(session, line)),
    ),
  },
  direction: {
    label: "Direction of writing…",
    icon: Languages,
    action: ({ session }) =>
      session.rights.edit &&
      (() => session.set({ dialog: { name: "direction" } })),
  },
  moveEarlier: {
    label: "Move earlier",
    icon: ArrowUp,
    keys: ["Alt+ArrowUp"],
    action: move(-1),
  },
  moveLater: {
    label: "Move later",
    icon: ArrowDown,
    keys: ["Alt+ArrowDown"],
    action: move(1),
  },
  remove: {
    label: "Delete",
    icon: Trash2,
    keys: ["Mod+K", "Delete", "Backspace"],
    action: onSelection(
      (session, selected) => () =>
        session.edit(
          [selected, ...session.state.also].reduce(removed, session.entries),
        ),
    ),
  },

  readTool: tool("read", "Pan and pick lines", Hand, "H"),
  adjustTool: tool("adjust", "Move and resize", MousePointer2, "V"),
  pointsTool: tool("points", "Edit outlines and baselines", Spline, "O"),
  lineTool: tool("line", "Draw a line", RectangleHorizontal, "L"),
  wordTool: tool("word", "Draw a word", WholeWord, "W"),
  regionTool: tool("region", "Draw a region", SquareDashed, "B"),
  tableTool: tool("table", "Draw a table and its rulings", Table2, "T"),
  zoomIn: {
    label: "Zoom in",
    icon: ZoomIn,
    keys: ["+", "="],
    action:
      ({ viewer }) =>
      () =>
        viewer()?.zoomBy(1.4),
  },
  zoomOut: {
    label: "Zoom out",
    icon: ZoomOut,
    keys: ["-"],
    action:
      ({ viewer }) =>
      () =>
        viewer()?.zoomBy(1 / 1.4),
  },
  fitPage: {
    label: "Fit the page",
    icon: Maximize,
    keys: ["0"],
    action:
      ({ viewer }) =>
      () =>
        viewer()?.fit("page"),
  },
  fitWidth: {
    label: "Fit the width",
    keys: ["1"],
    action:
      ({ viewer }) =>
      () =>
        viewer()?.fit("width"),
  },
  rotate: {
    label: "Rotate",
    icon: RotateCw,
    keys: ["R"],
    action:
      ({ session }) =>
      () =>
        session.set({ rotation: (session.state.rotation + 90) % 360 }),
  },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof table;
export const COMMANDS: Record<CommandName, Command> = table;

export function run(command: Command, editing: Editing): void {
  const action = command.action(editing);
  if (action) action();
}
