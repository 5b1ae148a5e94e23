import { describe, expect, test } from "vitest";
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
import { removed, reshaped, withLine } from "./edits";
import { type Action, reduce } from "./reducer";
import { shifted } from "./shifting";
import { replacedAll } from "./find";
import { line, randomFrom, retyped, snapshot, texts } from "./fixtures";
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
import { runsBetween } from "./wording";

const PERSON = { writtenBy: "person" };
const [a, b, c] = [line("a", "one two"), line("b", "three"), line("c", "four")];
const start = () => startDraft(snapshot(1, a, b, c));

type Move = Action | ((entries: Entries) => Entries);
const play = (draft: Draft, ...moves: Move[]) =>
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
const type = (key: string, text: string) => (entries: Entries) =>
  retyped(entries, key, text);
const remote = (page: Snapshot): Action => ({ type: "remote", snapshot: page });
const saved = (page: Snapshot): Action => ({ type: "saved", snapshot: page });
const [sending, undo, redo] = [
  { type: "sending" },
  { type: "undo" },
  { type: "redo" },
] as const;

describe("rebasing", () => {
  test("edits to different lines merge, and stay unsaved", () => {
    const draft = play(
      start(),
      type("a", "mine"),
      remote(snapshot(2, a, line("b", "theirs", PERSON), c)),
    );
    expect(texts(draft.entries)).toEqual(["mine", "theirs", "four"]);
    expect([
      draft.base.revision,
      draft.conflicts.size,
      needsSave(draft),
    ]).toEqual([2n, 0, true]);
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
      reshaped(
        entries,
        { key: "b", word: "b0" },
        { x: 5, y: 50, w: 80, h: 40 },
      );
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
});

describe("saving", () => {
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
});

describe("undo", () => {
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
        play(
          draft,
          remote(snapshot(3, line("a", "theirs", PERSON), b, c)),
          undo,
        ).entries,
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
});

describe("whole operations", () => {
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
    expect(
      texts(colleague(play(start(), move), split("a", 3)).entries),
    ).toEqual(["three", "one", "two", "four"]);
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
});

test("corrected words differ by letters, and rewritten ones whole", () => {
  const shown = (before: string, after: string) =>
    runsBetween(before, after)
      .map(({ value, added, removed }) =>
        added ? `[+${value}]` : removed ? `[-${value}]` : value,
      )
      .join("");
  expect(shown("the harbonr", "the harbour")).toBe("the harbo[-n][+u]r");
  expect(shown("Rain came over the hills", "Rain fell upon the hills")).toBe(
    "Rain [-came over][+fell upon] the hills",
  );
});
