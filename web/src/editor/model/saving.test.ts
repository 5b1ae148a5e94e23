import { expect, test } from "vitest";
import { needsSave, outgoing, startDraft } from "./draft";
import { reshaped } from "./edits";
import { line, snapshot, texts } from "./fixtures";
import { byKey, type Entries } from "./page";
import {
  a,
  b,
  c,
  PERSON,
  play,
  remote,
  saved,
  sending,
  start,
  type,
} from "./playing";

test("typing during a save is kept, and is no conflict with that save", () => {
  const draft = play(
    start(),
    type("b", "th"),
    sending,
    type("b", "the"),
    saved(snapshot(2, a, line("b", "th", PERSON), c)),
  );
  expect([
    texts(draft.entries)[1],
    draft.conflicts.size,
    needsSave(draft),
  ]).toEqual(["the", 0, true]);
});

test("a revision that comes during a save waits for its answer", () => {
  const mine = line("a", "mine", PERSON);
  const waiting = play(
    start(),
    type("a", "mine"),
    sending,
    remote(snapshot(3, mine, line("b", "theirs", PERSON), c)),
  );
  expect(texts(waiting.entries)[1]).toBe("three");
  const done = play(waiting, saved(snapshot(2, mine, b, c)));
  expect([texts(done.entries), done.base.revision, needsSave(done)]).toEqual([
    ["mine", "theirs", "four"],
    3n,
    false,
  ]);
});

test.each(["there", "three"])(
  "a stored save whose answer was lost gives way to the later %s",
  (later) => {
    const lost = play(
      start(),
      type("b", "the"),
      sending,
      { type: "save-failed", maybeStored: true },
      type("b", later),
    );
    const stored = snapshot(2, a, line("b", "the", PERSON), c);
    for (const draft of [
      play(lost, remote(stored)),
      play(startDraft(stored), { type: "recover", work: lost, history: [] }),
    ]) {
      expect([
        texts(draft.entries)[1],
        draft.conflicts.size,
        needsSave(draft),
      ]).toEqual([later, 0, true]);
    }
  },
);

test("outdated words never travel under text that is already stored", () => {
  const moveBox = (entries: Entries) =>
    reshaped(entries, { key: "b" }, { x: 10, y: 50, w: 500, h: 40 });
  const draft = play(
    start(),
    type("b", "tree"),
    sending,
    moveBox,
    saved(snapshot(2, a, line("b", "tree", PERSON), c)),
  );
  expect(byKey(outgoing(draft)).get("b")).toMatchObject({
    box: { x: 10 },
    words: [{ text: "tree", box: { x: 10 } }],
  });
});

test("recovered work is rebased on what the page has become", () => {
  const work = play(start(), type("a", "mine"), type("b", "mine too"));
  const draft = play(
    startDraft(
      snapshot(5, a, line("b", "theirs", PERSON), line("c", "new", PERSON)),
    ),
    { type: "recover", work, history: [] },
  );
  expect([texts(draft.entries), [...draft.conflicts]]).toEqual([
    ["mine", "mine too", "new"],
    ["b"],
  ]);
});
