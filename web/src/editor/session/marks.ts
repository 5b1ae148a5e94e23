/** Marking from the keys and menus, and telling a screen reader what came of it. */
import { markTypeOf } from "../markTypes";
import { describeMark } from "../model/describing";
import { marksAt, stretchFor, withMark, withoutMark } from "../model/marking";
import type { Mark } from "../model/marks";
import type { Entry } from "../model/page";
import type { Span } from "../model/text";
import { wordSpans } from "../model/words";
import type { Session } from "./Session";

/** The text that is selected, or the word that was picked on the scan. */
function selectionIn(
  { state: { selected, caret } }: Session,
  line: Entry,
): Span {
  const { start, end } =
    wordSpans(line).find(({ word }) => word.key === selected?.word) ?? caret;
  return {
    start: Math.min(start, line.text.length),
    end: Math.min(end, line.text.length),
  };
}

export function marksAtCaret(session: Session, line: Entry): readonly Mark[] {
  return marksAt(line.marks, selectionIn(session, line));
}

function addMark(session: Session, line: Entry, mark: Mark): void {
  if (session.changeLine(line.key, () => withMark(line, mark)))
    session.set({ announcement: `Marked ${describeMark(line.text, mark)}` });
}

export function removeMark(
  session: Session,
  line: Entry,
  mark: Mark,
  part?: Span,
): void {
  session.changeLine(line.key, () => withoutMark(line, mark, part));
  session.set({
    announcement: `No longer ${describeMark(line.text, { ...mark, ...part })}`,
  });
}

export function askAboutMark(session: Session, line: Entry, mark: Mark): void {
  session.set({ dialog: { name: "mark", line, mark } });
}

/** On a stretch that has the mark, the key removes it, or opens it if it has something to lose. An empty `type` is a new tag. */
export function toggleMark(session: Session, line: Entry, type: string): void {
  const selection = selectionIn(session, line);
  const stretch = stretchFor(line.text, type, selection);
  if (!stretch)
    return session.say("info", "Type the text first, then mark it.");
  const isCaret = selection.start === selection.end;
  const there = [
    ...marksAt(line.marks, isCaret ? selection : stretch),
    ...marksAt(line.marks, stretch),
  ].find((mark) => mark.type === type);
  if (markTypeOf(type).asks || there?.value || there?.properties)
    askAboutMark(session, line, there ?? { type, ...stretch });
  else if (there)
    removeMark(session, line, there, isCaret ? undefined : stretch);
  else addMark(session, line, { type, ...stretch });
}
