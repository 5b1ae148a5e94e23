import { expect, test } from "vitest";
import { aligned } from "./align";
import { withDirection } from "./amending";
import {
  conflictsOf,
  hasWork,
  type Draft,
  needsSave,
  outgoing,
  startDraft,
} from "./draft";
import { reshaped, withLine } from "./edits";
import { shifted } from "./shifting";
import { replacedAll } from "./find";
import { retyped, snapshot, texts } from "./fixtures";
import { withLinesJoined } from "./join";
import { set } from "./json";
import {
  byKey,
  type Entries,
  readPage,
  type Snapshot,
  writePage,
} from "./page";
import { halvesOf } from "./split";
import {
  a,
  b,
  c,
  play,
  remote,
  saved,
  sending,
  start,
  type,
  undo,
} from "./playing";

const { canvas } = start().base;
const split = (key: string, offset: number) => (entries: Entries) =>
  entries.flatMap((entry) =>
    entry.key === key ? halvesOf(entry, offset, canvas)! : entry,
  );
const join =
  (...keys: string[]) =>
  (entries: Entries) =>
    withLinesJoined(entries, keys, canvas);
const resize = (entries: Entries) =>
  reshaped(entries, { key: "a" }, { x: 0, y: 0, w: 150, h: 45 });
const replace = (entries: Entries) => replacedAll(entries, /o/g, "0");
const move = (entries: Entries) => shifted(entries, { key: "a" }, 1);

/** The next revision, as a person's save of these entries leaves it. */
function next({ base }: Draft, entries: Entries): Snapshot {
  const stamped = entries.map((entry) =>
    entry.text === byKey(base.entries).get(entry.key)?.text
      ? entry
      : {
          ...aligned(entry, canvas),
          json: set(entry.json, ["writtenBy"], "person"),
        },
  );
  return readPage(writePage(base, stamped), base.revision + 1n, canvas);
}
const save = (draft: Draft) =>
  play(draft, sending, saved(next(draft, outgoing(draft))));
const colleague = (draft: Draft, edit: (entries: Entries) => Entries) =>
  play(draft, remote(next(draft, edit(draft.base.entries))));

test.each([
  ["my split, their typing", split("a", 3), type("a", "one too")],
  [
    "my join, their typing in the first line",
    join("a", "b"),
    type("a", "one too"),
  ],
  ["my join, their typing in the second", join("a", "b"), type("b", "tree")],
  ["my typing, their split", type("a", "one too"), split("a", 3)],
  ["my typing, their join", type("b", "tree"), join("a", "b")],
  ["two splits", split("a", 3), split("a", 2)],
  ["two joins", join("a", "b"), join("b", "c")],
  ["my replacing, their typing", replace, type("c", "fuor")],
])(
  "%s: one conflict, of which nothing is saved until all is",
  (_, mine, theirs) => {
    const draft = colleague(play(start(), mine), theirs);
    const [own, other] = [mine, theirs].map((edit) =>
      texts(edit(start().entries)),
    );
    expect([
      conflictsOf(draft).length,
      needsSave(draft),
      texts(draft.entries),
    ]).toEqual([1, false, own]);
    const reloaded = play(startDraft(draft.base), {
      type: "recover",
      work: play(start(), mine),
      history: [start().base],
    });
    for (const open of [draft, reloaded]) {
      const key = conflictsOf(open)[0][0];
      expect(
        texts(outgoing(play(open, { type: "resolve", key, keep: "mine" }))),
      ).toEqual(own);
      expect(
        texts(play(open, { type: "resolve", key, keep: "theirs" }).entries),
      ).toEqual(other);
    }
  },
);

test("the same split on both sides is made once", () => {
  const draft = colleague(play(start(), split("a", 3)), split("a", 3));
  expect([texts(draft.entries), hasWork(draft)]).toEqual([
    ["one", "two", "three", "four"],
    false,
  ]);
});

test("a line that I moved takes along the half that they split off", () => {
  expect(texts(colleague(play(start(), move), split("a", 3)).entries)).toEqual([
    "three",
    "one",
    "two",
    "four",
  ]);
});

test("my direction and their text are both kept", () => {
  const draft = colleague(
    play(start(), (entries) =>
      entries.with(0, withDirection(entries[0], "rtl")),
    ),
    type("a", "theirs"),
  );
  expect(draft.entries[0]).toMatchObject({
    text: "theirs",
    direction: "rtl",
  });
});

test.each([
  ["a split", split("a", 3), type("a", "won")],
  ["a join", join("a", "b"), type("a", "won two three")],
  ["a replacing", replace, type("c", "fuor")],
])(
  "%s that a colleague has built on is not undone by halves",
  (_, mine, theirs) => {
    const draft = colleague(save(play(start(), mine)), theirs);
    expect(play(draft, undo).entries).toBe(draft.entries);
  },
);

test("undoing a burst of typing leaves the box that a colleague resized during it", () => {
  const burst = (draft: Draft, text: string) =>
    play(draft, {
      type: "edit",
      entries: retyped(draft.entries, "a", text),
      burst: "1",
    });
  const resized = colleague(save(burst(start(), "one twoo")), resize);
  const [line] = play(burst(resized, "one twooo"), undo, undo).entries;
  expect([line.text, line.box.w, line.words[1].box.w]).toEqual([
    "one two",
    150,
    50,
  ]);
});

test("undo leaves the lines that a job has delivered", () => {
  const [arriving] = snapshot(0, b).entries;
  const typed = play(
    startDraft(snapshot(1)),
    { type: "adopt", line: arriving },
    type("b", "tree"),
  );
  const drawn = play(startDraft(snapshot(1)), () => {
    const [entries, { key }] = withLine([], arriving.box, canvas);
    return retyped(entries, key, "tree");
  });
  for (const draft of [typed, drawn])
    expect(
      texts(play(draft, remote(snapshot(2, a, b, c)), undo).entries),
    ).toEqual(["one two", "three", "four"]);
});

test("a revision waits for the end of a composition", () => {
  const draft = colleague(
    play(start(), { type: "compose", composing: true }),
    type("a", "theirs"),
  );
  expect(texts(draft.entries)[0]).toBe("one two");
  expect(
    texts(play(draft, { type: "compose", composing: false }).entries)[0],
  ).toBe("theirs");
});
