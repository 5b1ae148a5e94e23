/** The keys that make a column of inputs behave as one text. */
import type { KeyboardEvent } from "react";
import { goToDoubt } from "../commands";
import { isComposing } from "../keys";
import type { Direction } from "../model/edits";
import { directionOf } from "../model/flow";
import type { Entry } from "../model/page";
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
  const { lines } = session.state;
  const at = lines.findIndex(({ key }) => key === line.key);
  const caret =
    input.selectionStart === input.selectionEnd && !event.shiftKey
      ? input.selectionStart
      : undefined;
  const go = (direction: Direction, offset: number): true => {
    const next = lines[at + direction];
    if (next) session.write(next.key, Math.min(offset, next.text.length));
    else if (!session.page.state.trouble) session.page.saveNow();
    return true;
  };
  const join = (first: number): boolean => {
    // A key that is held down stops at the end of its line.
    const joins =
      !event.repeat &&
      session.rights.edit &&
      first >= 0 &&
      first + 1 < lines.length;
    if (joins) joinLines(session, lines.slice(first, first + 2), true);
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
        go(direction, input.selectionStart)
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
      return goToDoubt(session, event.shiftKey ? -1 : 1);
    default:
      return false;
  }
}
