/** Turns a key into its command, unless the field in which it was pressed has a use for it. */
import { type Editing, inText } from "./command";
import { COMMANDS, run } from "./commands";
import { isChord, isComposing } from "./keys";
import { tablesOf } from "./model/cells";
import { areaOf } from "./model/grid";

function isOnScan(target: Element): boolean {
  return target === document.body || target.matches(".surface *");
}

/** Whether a key is ours where it was pressed. A field keeps the keys that edit it. */
function reaches(chord: string, name: string, target: Element): boolean {
  if (chord === "Delete" || chord === "Backspace")
    return target.matches(".scan:not([data-tool=read]) .surface *");
  if (target.matches(".table-head input") && ["undo", "redo"].includes(name))
    return true;
  if (target.matches("input, select"))
    return ["find", "save", "keys"].includes(name) && chord.length > 1;
  return chord.length > 1 || isOnScan(target) || (chord === "?" && !inText());
}

export function onKey(event: KeyboardEvent, editing: Editing): void {
  const { target } = event;
  if (
    event.defaultPrevented ||
    isComposing(event) ||
    !(target instanceof Element) ||
    document.querySelector("dialog[open], :popover-open")
  )
    return;
  const { session } = editing;
  const onScan = isOnScan(target);
  if (event.key === "Escape" && target instanceof HTMLTextAreaElement)
    return editing.viewer() ? editing.viewer()?.focus() : target.blur();
  if (event.key === "Escape" && onScan && session.state.tool !== "read")
    return run(COMMANDS.readTool, editing);
  if (onScan && (isChord(event, "Enter") || event.key === "Escape")) {
    const line = session.line ?? session.state.lines[0];
    const [table] = tablesOf(session.entries);
    event.preventDefault();
    if (!line && table)
      return session.goTo({
        table,
        cell: areaOf(table.grid, { row: 0, column: 0 }),
      });
    return (
      line &&
      session.write(
        line.key,
        session.state.caret.start,
        session.state.caret.end,
      )
    );
  }
  for (const [name, command] of Object.entries(COMMANDS)) {
    if (
      !command.keys?.some(
        (chord) => isChord(event, chord) && reaches(chord, name, target),
      )
    )
      continue;
    event.preventDefault();
    return run(command, editing);
  }
}
