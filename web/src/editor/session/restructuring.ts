/** Splits and joins, each one edit of the draft, with the selection that follows it. None needs the server. */
import { withWordBoxes } from "../model/align";
import { changed, reshaped, type Target } from "../model/edits";
import { type Box, centre, distance, least } from "../model/geometry";
import { withLinesJoined, withWordsJoined } from "../model/join";
import { byKey, type Entries, type Entry } from "../model/page";
import { halvesOf } from "../model/split";
import { wordSpans } from "../model/words";
import type { Session } from "./Session";

/** At the caret, or before the selected word. A line that was picked on the scan has no caret, and is halved. */
export function splitLine(
  session: Session,
  line: Entry,
  inText: boolean,
): void {
  const { selected, caret, tool } = session.state;
  const word = wordSpans(line).find((span) => span.word.key === selected?.word);
  const offset = (word ?? caret).start;
  const halves = halvesOf(
    line,
    offset || tool === "read" || inText ? offset : undefined,
    session.canvas,
  );
  if (!halves)
    return session.say(
      "info",
      "To split a line, put the caret where the second line begins.",
    );
  session.edit(
    session.entries.flatMap((entry) =>
      entry.key === line.key ? halves : entry,
    ),
  );
  session.select({ key: halves[1].key }, undefined, inText);
}

/** `lines` are in reading order. The caret lands on the seam. */
export function joinLines(
  session: Session,
  lines: Entries,
  inText: boolean,
): void {
  const [first] = lines;
  const keys = lines.map(({ key }) => key);
  if (!first || !keys.every((key) => byKey(session.entries).has(key)))
    return session.say(
      "info",
      "These lines can be joined once the page has been read.",
    );
  session.edit(withLinesJoined(session.entries, keys, session.canvas));
  const seam = first.text.trimEnd().length;
  session.select({ key: first.key }, { start: seam, end: seam }, inText);
}

export function joinWords(session: Session, words: readonly Target[]): void {
  const keys = words.flatMap(({ word }) => word ?? []);
  session.edit(withWordsJoined(session.entries, keys, session.canvas));
}

/** With `drawn`, the nearest of the new words takes that box. */
export function splitIntoWords(
  session: Session,
  line: Entry,
  drawn?: Box,
): void {
  const split = withWordBoxes(line, session.canvas);
  const entries = changed(session.entries, line.key, () => split);
  const word =
    drawn &&
    least(split.words, ({ box }) => distance(centre(box), centre(drawn)));
  session.edit(
    word
      ? reshaped(entries, { key: line.key, word: word.key }, drawn)
      : entries,
  );
}
