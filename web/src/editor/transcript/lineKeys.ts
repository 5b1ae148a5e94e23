/** The keys that make a column of inputs behave as one text. */
import type { KeyboardEvent } from "react";
import { goToDoubt } from "../commands";
import { isComposing } from "../keys";
import { cellOf, tableOf } from "../model/cells";
import type { Direction } from "../model/edits";
import { directionOf } from "../model/flow";
import type { Entry } from "../model/page";
import { linesOfCell, stopAfter } from "../model/rows";
import { joinLines } from "../session/restructuring";
import type { Session } from "../session/Session";

/** Whether a wrapped line has another row above or below the caret. The shading behind the input has the same layout. */
function hasRowBeyond(
  input: HTMLTextAreaElement,
  direction: Direction,
): boolean {
  const shading = input.previousElementSibling;
  if (!shading) return false;
  const texts = document.createTreeWalker(shading, NodeFilter.SHOW_TEXT);
  let offset = Math.min(input.selectionStart, input.value.length - 1);
  for (
    let node = texts.nextNode();
    node instanceof Text && offset >= 0;
    offset -= node.length, node = texts.nextNode()
  ) {
    if (offset >= node.length) continue;
    const range = new Range();
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    const [character, whole] = [
      range.getBoundingClientRect(),
      shading.getBoundingClientRect(),
    ];
    return (
      (direction < 0
        ? character.top - whole.top
        : whole.bottom - character.bottom) > character.height
    );
  }
  return false;
}

/** Returns whether the key was used. */
export function onLineKey(
  event: KeyboardEvent<HTMLTextAreaElement>,
  session: Session,
  line: Entry,
): boolean {
  if (
    isComposing(event.nativeEvent) ||
    event.ctrlKey ||
    event.metaKey ||
    event.altKey
  )
    return false;
  const input = event.currentTarget;
  const { lines, rows } = session.state;
  const at = lines.findIndex(({ key }) => key === line.key);
  const caret =
    input.selectionStart === input.selectionEnd && !event.shiftKey
      ? input.selectionStart
      : undefined;
  const table = tableOf(session.entries, line);
  const go = (
    direction: Direction,
    offset: number,
    by: "line" | "column" = "line",
  ): true => {
    const next = stopAfter(rows, line, direction, by);
    if (next) session.goTo(next, { start: offset, end: offset });
    else if (!session.page.state.trouble) session.page.saveNow();
    return true;
  };
  /** As in a spreadsheet, typing then replaces a cell's one line. */
  const goToCell = (direction: Direction): boolean => {
    const next = stopAfter(rows, line, direction, "cell");
    const isAlone =
      table &&
      next &&
      "line" in next &&
      linesOfCell(rows, table, cellOf(table, next.line)).length === 1;
    if (next) session.goTo(next, { start: 0, end: isAlone ? Infinity : 0 });
    return !!next;
  };
  const cellKey = (one: Entry): string | undefined => {
    const own = tableOf(session.entries, one);
    return (
      own && [own.key, cellOf(own, one).row, cellOf(own, one).column].join()
    );
  };
  const join = (first: number): boolean => {
    const pair = at < 0 || first < 0 ? [] : lines.slice(first, first + 2);
    // A key that is held down stops at the end of its line, and any key at the end of a cell.
    const joins =
      !event.repeat &&
      session.rights.edit &&
      pair.length === 2 &&
      new Set(pair.map(cellKey)).size === 1;
    if (joins) joinLines(session, pair, true);
    return joins;
  };
  switch (event.key) {
    case "Enter":
      return go(event.shiftKey ? -1 : 1, 0);
    case "ArrowUp":
    case "ArrowDown": {
      const direction = event.key === "ArrowUp" ? -1 : 1;
      return (
        !event.shiftKey &&
        !hasRowBeyond(input, direction) &&
        go(direction, input.selectionStart, "column")
      );
    }
    case "ArrowLeft":
    case "ArrowRight":
      return (event.key === "ArrowLeft") === (directionOf(line) === "rtl")
        ? caret === line.text.length && go(1, 0)
        : caret === 0 && go(-1, Infinity);
    case "Backspace":
      return caret === 0 && join(at - 1);
    case "Delete":
      return caret === line.text.length && join(at);
    // Past the last doubtful word Tab moves on as usual, so the transcript is no trap.
    case "Tab":
      return (
        goToCell(event.shiftKey ? -1 : 1) ||
        goToDoubt(session, event.shiftKey ? -1 : 1)
      );
    default:
      return false;
  }
}
