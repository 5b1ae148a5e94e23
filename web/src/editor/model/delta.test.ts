import { expect, test } from "vitest";
import { withWordBoxes } from "./align";
import { keyOf } from "./annotation";
import { tablesOf } from "./cells";
import { type Delta, deltaTo, updated } from "./delta";
import { type Draft, startDraft } from "./draft";
import { changed, removed, reshaped, withLine } from "./edits";
import { line, randomFrom, retyped, snapshot } from "./fixtures";
import { withLinesJoined } from "./join";
import {
  annotationsOf,
  type Entries,
  linesOf,
  readPage,
  type Snapshot,
  writePage,
} from "./page";
import { reduce } from "./reducer";
import { rulingThrough, withRuling } from "./rulings";
import { shifted } from "./shifting";
import { halvesOf } from "./split";
import { withTable, withTableGrid } from "./tables";

const SEEDS = Array.from({ length: 100 }, (_, at) => at + 1);
const { canvas } = snapshot(1);
const lines = [..."abcdefgh"].map((key) => line(key, "one two three"));

const idOf = (json: string): string => JSON.parse(json).id;
const textsIn = (page: Snapshot) => page.annotations.map(({ json }) => json);

/** The API's description of changes, step by step. */
function described(page: Snapshot, { removedIds, annotations }: Delta) {
  const named = [
    ...removedIds,
    ...annotations.map(({ annotationJson }) => idOf(annotationJson)),
  ];
  expect(new Set(named).size).toBe(named.length);
  const texts = textsIn(page);
  const placeOf = (id: string) => texts.findIndex((json) => idOf(json) === id);
  const known = (id: string) => {
    expect(placeOf(id), id).toBeGreaterThanOrEqual(0);
    return placeOf(id);
  };
  for (const id of removedIds) texts.splice(known(id), 1);
  for (const { annotationJson, afterId } of annotations) {
    const old = placeOf(idOf(annotationJson));
    if (old >= 0) texts.splice(old, 1);
    let place = old < 0 ? texts.length : old;
    if (afterId !== undefined) place = afterId ? known(afterId) + 1 : 0;
    texts.splice(place, 0, annotationJson);
  }
  return texts;
}

function after(base: Snapshot, changes: Delta): Snapshot {
  const texts = described(base, changes);
  const revision = base.revision + 1n;
  const next = updated(base, {
    revision,
    changes,
    annotationCount: texts.length,
  })!;
  expect(textsIn(next)).toEqual(texts);
  expect(next.entries).toEqual(
    readPage(writePage(next), revision, canvas).entries,
  );
  return next;
}

function worked(draft: Draft, random: (below: number) => number): Draft {
  const { entries } = draft;
  const all = linesOf(entries);
  const at = random(all.length);
  const { key, text, words } = all[at];
  const box = { x: random(300), y: random(400), w: 300, h: 40 };
  const [table] = tablesOf(entries);
  const axis = random(2) ? "rows" : "columns";
  const edits: (() => Entries)[] = [
    () => retyped(entries, key, `${text} more`),
    () => shifted(entries, { key }, random(2) ? 1 : -1),
    () => shifted(entries, { key, word: words[0]?.key }, 1),
    () => shifted(entries, { key: table?.key }, random(2) ? 1 : -1),
    () => reshaped(entries, { key }, box),
    () => withLine(entries, box, canvas)[0],
    () => changed(entries, key, (one) => withWordBoxes(one, canvas)),
    () => (all.length > 3 ? removed(entries, { key }) : entries),
    () => withLinesJoined(entries, [key, all[at + 1]?.key], canvas),
    () =>
      entries.flatMap(
        (one) => (one.key === key && halvesOf(one, random(12), canvas)) || one,
      ),
    () => {
      if (!table) return withTable(entries, { ...box, h: 300 }, canvas)[0];
      const ruling = rulingThrough(table.grid, axis, box);
      const grid = withRuling(table.grid, axis, ruling) ?? table.grid;
      return withTableGrid(entries, table, grid, canvas);
    },
  ];
  const edit = edits[random(edits.length + 3)];
  return reduce(
    draft,
    edit
      ? { type: "edit", entries: edit() }
      : { type: random(3) ? "undo" : "redo" },
  );
}

test("whatever a person does, the saved changes make the page on their screen", () => {
  for (const seed of SEEDS) {
    const random = randomFrom(seed);
    // A program may have stored the words anywhere.
    const stored = lines.flat();
    if (seed % 2) stored.push(...stored.splice(1 + random(20), 3));
    let draft = startDraft(snapshot(1, stored));
    for (let save = 0; save < 8; save++) {
      for (let left = random(5); left > 0; left--)
        draft = worked(draft, random);
      const { base, entries } = draft;
      const next = after(base, deltaTo(entries, base));
      const wanted = annotationsOf(entries).map(({ json }) => json);
      expect(textsIn(next), `seed ${seed}`).toEqual(wanted);
      draft = reduce(reduce(draft, { type: "sending" }), {
        type: "saved",
        snapshot: next,
      });
    }
  }
}, 60_000);

test("any changes that the API allows are applied as it describes", () => {
  const others = textsIn(
    snapshot(1, ...[..."abcdefghij"].map((key) => line(key, "four five six"))),
  );
  for (const seed of SEEDS) {
    const random = randomFrom(seed);
    const base = snapshot(1, ...lines);
    const ids = base.annotations.map(({ id }) => id);
    const removedIds = ids.filter(() => !random(8));
    const changes: Delta = { removedIds, annotations: [] };
    const unnamed = others.filter((json) => !removedIds.includes(idOf(json)));
    for (let left = random(12); left > 0; left--) {
      const [annotationJson] = unnamed.splice(random(unnamed.length), 1);
      const leaders = ["", ...described(base, changes).map(idOf)].filter(
        (id) => id !== idOf(annotationJson),
      );
      const afterId = random(3) ? leaders[random(leaders.length)] : undefined;
      changes.annotations.push({ annotationJson, afterId });
    }
    after(base, changes);
  }
}, 60_000);

test("a correction sends one annotation and a move one line, and every other line stays the same object", () => {
  const base = snapshot(1, ...lines);
  const keysIn = ({ annotations }: Delta) =>
    annotations.map(({ annotationJson }) => keyOf(idOf(annotationJson)));
  expect(deltaTo(base.entries, base)).toEqual({
    removedIds: [],
    annotations: [],
  });
  const [first, ...rest] = base.entries;
  expect(keysIn(deltaTo([...rest, first], base))).toEqual([
    "a",
    "a0",
    "a1",
    "a2",
  ]);
  const changes = deltaTo(retyped(base.entries, "c", "other"), base);
  expect(keysIn(changes)).toEqual(["c"]);
  const { entries } = after(base, changes);
  expect(entries.filter((one) => !base.entries.includes(one))).toMatchObject([
    { key: "c", text: "other" },
  ]);
});

test("a word that stands in two lines is sent as two words", () => {
  const base = snapshot(1, ...lines);
  const [{ words }] = base.entries;
  const entries = changed(base.entries, "b", (one) => ({ ...one, words }));
  const { annotations } = after(base, deltaTo(entries, base));
  expect(new Set(annotations.map(({ key }) => key)).size).toBe(32);
});

test("an update that does not fit the page is not applied", () => {
  const base = snapshot(1, ...lines);
  const fits = (annotationCount: number, changes: Partial<Delta>) =>
    !!updated(base, {
      revision: 2n,
      annotationCount,
      changes: { removedIds: [], annotations: [], ...changes },
    });
  const annotationJson = base.entries[0].json;
  expect(fits(32, {})).toBe(true);
  expect(fits(33, {})).toBe(false);
  expect(fits(32, { removedIds: ["z"] })).toBe(false);
  for (const afterId of ["z", idOf(annotationJson)])
    expect(fits(32, { annotations: [{ annotationJson, afterId }] })).toBe(
      false,
    );
});

test("the page's own properties follow, digit for digit", () => {
  const pageJson = `{"id":"${canvas.pageId}","sum":1.50,"items":[]}`;
  const changes = { removedIds: [], annotations: [], pageJson };
  expect(writePage(after(snapshot(1), changes))).toBe(pageJson);
});
