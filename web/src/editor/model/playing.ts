/** A draft of three lines, and the moves that the reducer's tests play on it. */
import { type Draft, startDraft } from "./draft";
import { line, retyped, snapshot } from "./fixtures";
import type { Entries, Snapshot } from "./page";
import { type Action, reduce } from "./reducer";

export const PERSON = { writtenBy: "person" };
export const [a, b, c] = [
  line("a", "one two"),
  line("b", "three"),
  line("c", "four"),
];
export const start = () => startDraft(snapshot(1, a, b, c));

type Move = Action | ((entries: Entries) => Entries);
export const play = (draft: Draft, ...moves: Move[]) =>
  moves.reduce<Draft>(
    (now, move) =>
      reduce(
        now,
        typeof move === "function"
          ? { type: "edit", entries: move(now.entries) }
          : move,
      ),
    draft,
  );
export const type = (key: string, text: string) => (entries: Entries) =>
  retyped(entries, key, text);
export const remote = (page: Snapshot): Action => ({
  type: "remote",
  snapshot: page,
});
export const saved = (page: Snapshot): Action => ({
  type: "saved",
  snapshot: page,
});
export const [sending, undo, redo] = [
  { type: "sending" },
  { type: "undo" },
  { type: "redo" },
] as const;
