import { expect, test } from "vitest";
import { needsSave, outgoing, startDraft } from "./draft";
import { removed, reshaped, withLine } from "./edits";
import { shifted } from "./shifting";
import { line, retyped, snapshot, texts } from "./fixtures";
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
  undo,
} from "./playing";

test("edits to different lines merge, and stay unsaved", () => {
  const draft = play(
    start(),
    type("a", "mine"),
    remote(snapshot(2, a, line("b", "theirs", PERSON), c)),
  );
  expect(texts(draft.entries)).toEqual(["mine", "theirs", "four"]);
  expect([draft.base.revision, draft.conflicts.size, needsSave(draft)]).toEqual(
    [2n, 0, true],
  );
});

test("the same line asks, and until then the other lines save without it", () => {
  const draft = play(
    start(),
    type("a", "mine"),
    type("c", "also mine"),
    remote(snapshot(2, line("a", "theirs", PERSON), b, c)),
  );
  expect([...draft.conflicts]).toEqual(["a"]);
  expect(texts(draft.entries)).toEqual(["mine", "three", "also mine"]);
  expect(texts(outgoing(draft))).toEqual(["theirs", "three", "also mine"]);

  const later = play(
    draft,
    sending,
    saved(
      snapshot(
        3,
        line("a", "theirs", PERSON),
        b,
        line("c", "also mine", PERSON),
      ),
    ),
  );
  expect([
    texts(later.entries)[0],
    later.conflicts.size,
    needsSave(later),
  ]).toEqual(["mine", 1, false]);
  expect(
    texts(
      outgoing(play(later, { type: "resolve", key: "a", keep: "mine" })),
    )[0],
  ).toBe("mine");
  const yielded = play(later, { type: "resolve", key: "a", keep: "theirs" });
  expect([texts(yielded.entries)[0], needsSave(yielded)]).toEqual([
    "theirs",
    false,
  ]);
  expect(texts(play(yielded, undo).entries)[0]).toBe("mine");
});

test("the same correction on both sides is no conflict", () => {
  const draft = play(
    start(),
    type("b", "same"),
    remote(snapshot(2, a, line("b", "same", PERSON), c)),
  );
  expect([draft.conflicts.size, needsSave(draft)]).toEqual([0, false]);
});

test("a resized box and a colleague's text on one line are both kept", () => {
  const box = { x: 0, y: 50, w: 600, h: 45 };
  const draft = play(
    start(),
    (entries) => reshaped(entries, { key: "b" }, box),
    remote(snapshot(2, a, line("b", "theirs", PERSON), c)),
  );
  expect(byKey(draft.entries).get("b")).toMatchObject({
    text: "theirs",
    box,
  });
  expect(draft.conflicts.size).toBe(0);
});

test("word boxes that both sides changed ask", () => {
  const move = (entries: Entries) =>
    reshaped(entries, { key: "b", word: "b0" }, { x: 5, y: 50, w: 80, h: 40 });
  expect([
    ...play(
      start(),
      move,
      remote(snapshot(2, a, line("b", "theirs", PERSON), c)),
    ).conflicts,
  ]).toEqual(["b"]);
});

test("a line that I edited and a colleague deleted stays in its place, and asks", () => {
  const draft = play(start(), type("b", "mine"), remote(snapshot(2, a, c)));
  expect([
    texts(draft.entries),
    texts(outgoing(draft)),
    needsSave(draft),
  ]).toEqual([["one two", "mine", "four"], ["one two", "four"], false]);
});

test("a line that I deleted and a colleague edited is not deleted for them unasked", () => {
  const draft = play(
    start(),
    (entries) => removed(entries, { key: "b" }),
    remote(snapshot(2, a, line("b", "theirs", PERSON), c)),
  );
  expect([texts(draft.entries), texts(outgoing(draft))]).toEqual([
    ["one two", "four"],
    ["one two", "theirs", "four"],
  ]);
});

test("a person wins over a model unasked, and the model fills the rest", () => {
  const empty = startDraft(
    snapshot(1, line("a", "", {}), line("b", "", {}), line("c", "", {})),
  );
  const draft = play(
    empty,
    type("a", "mine"),
    (entries) => removed(entries, { key: "c" }),
    remote(snapshot(2, a, b, c)),
  );
  expect([texts(draft.entries), draft.conflicts.size]).toEqual([
    ["mine", "three"],
    0,
  ]);
});

test("a line drawn while a job ran takes the place of the job's own", () => {
  const empty = startDraft(snapshot(1));
  const [entries, { key }] = withLine(
    [],
    { x: 0, y: 52, w: 480, h: 40 },
    empty.base.canvas,
  );
  const draft = play(
    empty,
    () => retyped(entries, key, "mine"),
    remote(snapshot(2, a, b, c)),
  );
  expect(texts(draft.entries)).toEqual(["one two", "mine", "four"]);
});

test("my reordering and a colleague's new line both hold", () => {
  const draft = play(
    start(),
    (entries) => shifted(entries, { key: "a" }, 1),
    remote(snapshot(2, a, b, c, line("d", "five", PERSON))),
  );
  expect(texts(draft.entries)).toEqual(["three", "one two", "four", "five"]);
});

test("an older revision changes nothing", () => {
  const draft = play(start(), remote(snapshot(3, a)));
  expect(play(draft, remote(snapshot(2, b)))).toBe(draft);
});
