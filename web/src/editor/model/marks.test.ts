import { describe, expect, test } from "vitest";
import { withKind, withNotes, withText } from "./amending";
import { readAnnotation } from "./annotation";
import { detailsOnlyIn } from "./describing";
import { type Draft, isTouched, startDraft } from "./draft";
import { changed, removed } from "./edits";
import { type Action, reduce } from "./reducer";
import { shifted } from "./shifting";
import { patternOf, replacedAll } from "./find";
import { line, retyped, snapshot } from "./fixtures";
import { withLinesJoined } from "./join";
import { excessOf } from "./limits";
import {
  type Retyping,
  stretchFor,
  typedSplice,
  withMark,
  withoutMark,
  withTyped,
} from "./marking";
import type { Mark } from "./marks";
import { type Entries, type Entry, readPage, writePage } from "./page";
import { halvesOf } from "./split";

const { canvas } = snapshot(1);

/** Brackets stand round what is deleted, and `^` for an empty gap. */
function marked(written: string, key = "a"): Entry {
  const marks: Mark[] = [];
  let [text, start] = ["", 0];
  for (const letter of written)
    if (letter === "[") start = text.length;
    else if (letter === "]")
      marks.push({ type: "deleted", start, end: text.length });
    else if (letter === "^")
      marks.push({ type: "gap", start: text.length, end: text.length });
    else text += letter;
  return marks.reduce(withMark, snapshot(1, line(key, text)).entries[0]);
}

/** From its JSON, which is what a save sends. */
function shown({ json }: Entry): string {
  const { text, marks } = readAnnotation(json, canvas);
  return Array.from(
    { length: text.length + 1 },
    (_, at) =>
      marks
        .map(({ start, end }) => (start < end && end === at ? "]" : ""))
        .join("") +
      marks
        .map(({ start, end }) => (start !== at ? "" : start < end ? "[" : "^"))
        .join("") +
      text.charAt(at),
  ).join("");
}

/** `<` is Backspace. */
function typed(
  written: string,
  [start, end]: [number, number],
  keys: string,
): string {
  let entry = marked(written);
  let selection = { start, end };
  let retyping: Retyping | undefined;
  for (const key of keys) {
    const from =
      key === "<" && selection.start === selection.end
        ? selection.start - 1
        : selection.start;
    const head = entry.text.slice(0, from) + key.replace("<", "");
    const text = head + entry.text.slice(selection.end);
    [entry, retyping] = withTyped(
      entry,
      text,
      typedSplice(entry.text, text, selection, head.length),
      retyping,
    );
    selection = { start: head.length, end: head.length };
  }
  return shown(entry);
}

describe("typing", () => {
  test.each<[string, string, [number, number], string, string]>([
    ["ahead of a mark moves it", "a [ten] b", [0, 0], "so ", "so a [ten] b"],
    ["inside a mark is marked", "a [ten] b", [3, 3], "h", "a [then] b"],
    ["at its end is not", "a [ten] b", [5, 5], "n", "a [ten]n b"],
    [
      "nor at its start, though the letter is the same",
      "a [ten] b",
      [2, 2],
      "t",
      "a t[ten] b",
    ],
    [
      "over a marked word is marked to the end of the word",
      "a [ten] b",
      [2, 5],
      "two more",
      "a [two] more b",
    ],
    [
      "over two marked words is marked for two",
      "[Alma Rced]",
      [0, 9],
      "Anna Reed of",
      "[Anna Reed] of",
    ],
    [
      "a mark's last letter anew is marked",
      "a [tem] b",
      [5, 5],
      "<n",
      "a [ten] b",
    ],
    [
      "the space behind a mark anew is not",
      "a [ten] b",
      [6, 6],
      "<,",
      "a [ten],b",
    ],
    ["away all of a mark removes it", "a [ten] b", [5, 5], "<<<x", "a x b"],
    ["at a gap goes on behind it", "one^", [3, 3], " two", "one^ two"],
  ])("%s", (_, written, selection, keys, result) => {
    expect(typed(written, selection, keys)).toBe(result);
  });
});

test("offsets are stored in code points, beside the text that they count in", () => {
  expect(JSON.parse(marked("𐐷𐐷 [𐐸]").json)).toMatchObject({
    markedText: "𐐷𐐷 𐐸",
    marks: [{ type: "deleted", start: 3, end: 4 }],
  });
});

test("a program's own property that is called marks is left alone", () => {
  const [entry] = snapshot(1, line("a", "one", { marks: [7, null] })).entries;
  expect(entry.marks).toEqual([]);
  expect(JSON.parse(withText(entry, "two").json).marks).toEqual([7, null]);
});

test("a line that loses its last mark is as it was", () => {
  const entry = marked("a [b]");
  expect(withoutMark(entry, entry.marks[0]).json).toBe(marked("a b").json);
});

test("a part of a mark can be removed, and marks that overlap and say the same become one", () => {
  const entry = marked("[one two three]");
  const parted = withoutMark(entry, entry.marks[0], { start: 4, end: 7 });
  expect(shown(parted)).toBe("[one] two [three]");
  expect(shown(withMark(parted, { type: "deleted", start: 2, end: 9 }))).toBe(
    "[one two three]",
  );
});

test.each([
  ["person", "to (Reed), then", 6, "Reed"],
  ["abbreviation", "to Mr., then", 4, "Mr."],
  ["unclear", "just typed ", 11, "typed"],
  ["place", "إلى دمشق، ثم", 5, "دمشق"],
  ["abbreviation", "this & that", 5, "&"],
])("without a selection, %s takes a word of %s", (type, text, caret, word) => {
  const { start, end } = stretchFor(text, type, { start: caret, end: caret })!;
  expect(text.slice(start, end)).toBe(word);
});

test.each([
  ["Paid [ten] twelve", "He paid [ten] twelve pence"],
  ["to [AlmaReed] of Stow", "to [Alma Reed] of Stow"],
  ["Paid [ten] twelve", "Paid [two] twelve"],
  ["Paid [ten] twelve", "Paid thirteen"],
  ["Paid to [Alma Reed]", "Nothing else is here"],
  ["M[r] Hale", "M[r]. Hale"],
  ["𐐷𐐷 [廣州]に", "𐐷 また[廣州]に"],
  ["one ^two", "and one ^two"],
])("another text for %s gives %s", (before, after) => {
  expect(shown(withText(marked(before), marked(after).text))).toBe(after);
});

test("a split cuts a mark in two, and a join makes it one again, with the notes of both lines", () => {
  const note = (id: string) => [{ id, text: id }];
  const [first, second] = halvesOf(
    withNotes(marked("to [Alma ^Reed] of"), note("x")),
    8,
    canvas,
  )!;
  expect([first, second].map(shown)).toEqual(["to [Alma]", "[^Reed] of"]);
  expect([second.marks[0].continues, second.notes]).toEqual([true, []]);
  const [joined] = withLinesJoined(
    [first, withNotes(second, note("y"))],
    [first.key, second.key],
    canvas,
  );
  expect(shown(joined)).toBe("to [Alma ^Reed] of");
  expect(joined.notes.map(({ id }) => id)).toEqual(["x", "y"]);
});

test("marks go with a word that is moved, replaced or deleted", () => {
  const entries = [marked("[one] t[w]o one")];
  expect(shifted(entries, { key: "a", word: "a0" }, 1).map(shown)).toEqual([
    "t[w]o [one] one",
  ]);
  expect(
    shifted([marked("[a b c]")], { key: "a", word: "a0" }, 1).map(shown),
  ).toEqual(["[b a c]"]);
  expect(removed(entries, { key: "a", word: "a0" }).map(shown)).toEqual([
    "t[w]o one",
  ]);
  const pattern = patternOf({ text: "one", matchCase: true, wholeWord: true })!;
  expect(replacedAll(entries, pattern, "eleven").map(shown)).toEqual([
    "[eleven] t[w]o eleven",
  ]);
});

test("more marks than a save accepts are noticed before it", () => {
  const piled = (depth: number) =>
    Array.from({ length: depth }, (_, at) => ({
      type: `tag${at}`,
      start: 0,
      end: 1,
    })).reduce(withMark, marked("a"));
  expect(excessOf([piled(20)])).toBeUndefined();
  expect(excessOf([piled(21)])).toContain("20 marks");
});

describe("with a colleague", () => {
  const pageOf = (revision: bigint, entries: Entries) =>
    readPage(writePage(snapshot(1), entries), revision, canvas);
  const remote = (entries: Entries, revision = 2n): Action => ({
    type: "remote",
    snapshot: pageOf(revision, entries),
  });
  function meet(base: Entry, mine: Entries, theirs: Entries): Draft {
    return [{ type: "edit", entries: mine } as const, remote(theirs)].reduce(
      reduce,
      startDraft(pageOf(1n, [base])),
    );
  }
  const byPerson = (written: string): Entry => {
    const { json, words } = marked(written);
    return {
      ...readAnnotation(json.replace('"model"', '"person"'), canvas),
      words,
    };
  };

  test.each([
    ["my marks follow their text", "a b c", "a [b] c", "x a b c", "x a [b] c"],
    ["their marks follow my text", "a b c", "x a b c", "a [b] c", "x a [b] c"],
    ["both add", "a b c", "[a] b c", "a b [c]", "[a] b [c]"],
    ["one adds and one removes", "[a] b c", "a b c", "[a] b [c]", "a b [c]"],
    ["I type in a mark that they remove", "[ab] c", "[axb] c", "ab c", "axb c"],
  ])("%s", (_, base, mine, theirs, result) => {
    const draft = meet(byPerson(base), [byPerson(mine)], [byPerson(theirs)]);
    expect([draft.entries.map(shown), draft.conflicts.size]).toEqual([
      [result],
      0,
    ]);
  });

  test("it asks about two expansions of one word, a marked word that went, and a marked line that was split", () => {
    const base = byPerson("recd of Reed");
    const expanded = (value: string) => [
      withMark(base, { type: "abbreviation", start: 0, end: 4, value }),
    ];
    for (const theirs of [
      expanded("record"),
      retyped([base], "a", "of Reed"),
      halvesOf(base, 8, canvas)!,
    ])
      expect(meet(base, expanded("received"), theirs).conflicts.has("a")).toBe(
        true,
      );
  });

  test("both notes stay, and a type beside them", () => {
    const base = byPerson("a");
    const noted = (id: string) => withNotes(base, [{ id, text: id }]);
    const { entries, conflicts } = meet(
      base,
      [withKind(noted("mine"), "HeadingLine")],
      [noted("theirs")],
    );
    expect(conflicts.size).toBe(0);
    expect(
      detailsOnlyIn(readAnnotation(entries[0].json, canvas), base)
        .join()
        .replace(/\p{Cf}/gu, ""),
    ).toBe(
      "the type “Heading line”,the private note “theirs”,the private note “mine”",
    );
  });

  test.each(["mine", "theirs"] as const)(
    "both notes stay when %s is chosen of two texts",
    (keep) => {
      const version = (text: string) => [
        withNotes(byPerson(text), [{ id: text, text }]),
      ];
      const [entry] = reduce(
        meet(byPerson("a"), version("mine"), version("theirs")),
        { type: "resolve", key: "a", keep },
      ).entries;
      expect([entry.text, entry.notes.map(({ id }) => id).sort()]).toEqual([
        keep,
        ["mine", "theirs"],
      ]);
    },
  );

  test("a marked line is the person's, so a job's reading gives way", () => {
    const draft = meet(
      marked("a b"),
      [marked("a [b]")],
      [marked("other words")],
    );
    expect(draft.entries.map(shown)).toEqual(["a [b]"]);
    expect(isTouched(draft.entries[0], draft.base.entries)).toBe(true);
  });

  test("undo takes back my mark and leaves theirs", () => {
    const draft = meet(
      byPerson("a b"),
      [byPerson("[a] b")],
      [byPerson("x a [b]")],
    );
    expect(reduce(draft, { type: "undo" }).entries.map(shown)).toEqual([
      "x a [b]",
    ]);
  });

  test("work from a closed tab keeps its marks on a page that has moved on", () => {
    const base = pageOf(1n, [byPerson("a b")]);
    const work = reduce(startDraft(base), {
      type: "edit",
      entries: changed(base.entries, "a", () => byPerson("a [b]")),
    });
    const draft = reduce(startDraft(pageOf(2n, [byPerson("x a b")])), {
      type: "recover",
      work,
      history: [],
    });
    expect(draft.entries.map(shown)).toEqual(["x a [b]"]);
  });
});
