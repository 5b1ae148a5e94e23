import { expect, test } from "vitest";
import { needsSave } from "./draft";
import { removed, reshaped, withLine } from "./edits";
import { reduce } from "./reducer";
import { shifted } from "./shifting";
import { line, randomFrom, retyped, snapshot, texts } from "./fixtures";
import { byKey } from "./page";
import {
  b,
  c,
  PERSON,
  play,
  redo,
  remote,
  saved,
  sending,
  start,
  type,
  undo,
} from "./playing";

test("a burst of typing is one step", () => {
  const typed = ["t", "te", "ten"].reduce(
    (draft, text) =>
      reduce(draft, {
        type: "edit",
        entries: retyped(draft.entries, "b", text),
        burst: "1",
      }),
    start(),
  );
  expect(needsSave(play(typed, undo))).toBe(false);
  expect(texts(play(typed, undo, redo).entries)[1]).toBe("ten");
});

test("after a save it brings back the text with its word boxes", () => {
  const draft = play(
    start(),
    type("a", "one"),
    sending,
    saved(snapshot(2, line("a", "one", PERSON), b, c)),
    undo,
  );
  expect(byKey(draft.entries).get("a")?.words).toEqual(
    start().entries[0]?.words,
  );
});

test("it takes back my edit and leaves a colleague's", () => {
  const mine = line("a", "mine", PERSON);
  const draft = play(
    start(),
    type("a", "mine"),
    sending,
    saved(snapshot(2, mine, b, c)),
  );
  expect(
    texts(
      play(
        draft,
        remote(snapshot(3, mine, line("b", "theirs", PERSON), c)),
        undo,
      ).entries,
    ),
  ).toEqual(["one two", "theirs", "four"]);
  expect(
    texts(
      play(draft, remote(snapshot(3, line("a", "theirs", PERSON), b, c)), undo)
        .entries,
    )[0],
  ).toBe("theirs");
});

test("any run of edits undoes to the start and redoes to the end", () => {
  const random = randomFrom(7);
  for (let round = 0; round < 40; round++) {
    let draft = start();
    for (let edit = 0; edit < 12; edit++) {
      const key = draft.entries[random(draft.entries.length || 1)]?.key ?? "";
      const box = {
        x: random(400),
        y: random(900),
        w: 100 + random(400),
        h: 40,
      };
      const moves: Move[] = [
        type(key, `text ${edit}`),
        (entries) => removed(entries, { key }),
        (entries) => shifted(entries, { key }, random(2) ? 1 : -1),
        (entries) => reshaped(entries, { key }, box),
        (entries) => withLine(entries, box, draft.base.canvas)[0],
      ];
      draft = play(draft, moves[random(moves.length)]!);
    }
    const undone = play(draft, ...draft.undo.map(() => undo));
    expect(undone.entries).toEqual(start().entries);
    expect(play(undone, ...undone.redo.map(() => redo)).entries).toEqual(
      draft.entries,
    );
  }
});
