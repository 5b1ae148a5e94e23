/**
 * Two editors and a job work on one page, through an unreliable network. Every character is unique, so the end shows
 * whether one was lost or doubled, and so is every mark and note.
 */
import { expect, test } from "vitest";
import { withNotes, withText } from "./amending";
import { conflictsOf, hasWork } from "./draft";
import { changed, removed, reshaped } from "./edits";
import { shifted } from "./shifting";
import { patternOf, replacedAll } from "./find";
import { annotation, line, randomFrom, snapshot } from "./fixtures";
import { moved, wholeCanvas } from "./geometry";
import { withLinesJoined } from "./join";
import { withMark, withTyped } from "./marking";
import { spliceBetween } from "./marks";
import type { Entries } from "./page";
import { halvesOf } from "./split";
import { Editor, lettersOf, Server, writtenBy } from "./standIns";

const SEEDS = Number(process.env.SCRIBE_SEEDS ?? 150);
/** Each plays something that is too rare for the first seeds to meet. */
const RARE_SEEDS = [2682, 2874, 4999, 6128, 8675];
const MOVES = 70;
const { canvas } = snapshot(1);

const without = (all: string[], some: string[]) =>
  all.filter((letter) => !some.includes(letter));

function play(
  seed: number,
  log: string[],
  marking: boolean,
): { conflicts: number } {
  const random = randomFrom(seed);
  const written: string[] = [];
  const letter = () => (
    written.push(String.fromCodePoint(0xac00 + written.length)),
    written.at(-1)!
  );
  const phrase = () => [0, 1, 2].map(() => letter() + letter()).join(" ");
  const wordless = (key: string) => line(key, phrase()).slice(0, 1);
  const server = new Server([
    snapshot(
      1,
      line("a", phrase()),
      line("b", phrase()),
      wordless("c"),
      wordless("d"),
      line("e", "", {}),
      line("f", "", {}),
    ),
  ]);
  const editors = [new Editor(server), new Editor(server)];
  /** Characters that someone saw and chose to be without. */
  const givenUp: string[] = [];
  let [conflicts, detected] = [0, 0];

  function resolve(editor: Editor): void {
    const [keys] = conflictsOf(editor.draft);
    if (!keys) return;
    const [mine, theirs] = [
      editor.draft.entries,
      editor.draft.base.entries,
    ].map((entries) =>
      lettersOf(entries.filter(({ key }) => keys.includes(key))),
    );
    const keep = random(2) ? "mine" : "theirs";
    givenUp.push(
      ...(keep === "mine" ? without(theirs, mine) : without(mine, theirs)),
    );
    conflicts++;
    editor.do({ type: "resolve", key: keys[0], keep });
    // Undoing the choice makes the other one.
    editor.typed.push(...without(theirs, mine));
  }

  function job(): void {
    const open = server.newest.entries.find(
      ({ text, writtenBy }) => !text && !writtenBy,
    );
    const box = { x: 0, y: 1000 + 50 * ++detected, w: 500, h: 40 };
    server.commit(
      open
        ? changed(server.newest.entries, open.key, (entry) =>
            writtenBy(withText(entry, phrase()), "model"),
          )
        : [
            ...server.newest.entries,
            ...snapshot(
              0,
              annotation(`job${detected}`, "line", phrase(), box, {
                writtenBy: "model",
              }),
            ).entries,
          ],
    );
    // A person who writes in that line, joins it or deletes it wins over the model without being asked.
    if (open) givenUp.push(...written.slice(-6));
  }

  for (let move = 0; move < MOVES; move++) {
    const who = random(2);
    const editor = editors[who];
    const { entries } = editor.draft;
    const at = random(entries.length || 1);
    const { key = "", text = "", box } = entries[at] ?? {};
    const caret = random(text.length + 1);
    const edit = (next: Entries, burst?: string) =>
      editor.do({ type: "edit", entries: next, burst });
    const retype = (next: string) =>
      edit(
        changed(
          entries,
          key,
          (entry) => withTyped(entry, next, spliceBetween(text, next))[0],
        ),
        random(2) ? key : undefined,
      );
    const giveUp = (action: () => void) => {
      action();
      const gone = without(lettersOf(entries), lettersOf(editor.draft.entries));
      givenUp.push(...gone);
      return gone;
    };
    const step = (type: "undo" | "redo") => () => {
      const before = [...editor.typed, ...givenUp];
      expect(
        without(
          giveUp(() => editor.do({ type })),
          before,
        ),
        `${type} took another's text`,
      ).toEqual([]);
    };
    const own = () => (editor.typed.push(letter()), written.at(-1)!);
    const moves: Record<string, [weight: number, move: () => unknown]> = {
      type: [
        10,
        () =>
          key &&
          retype(
            text.slice(0, caret) +
              own() +
              (random(3) ? "" : " ") +
              text.slice(caret),
          ),
      ],
      erase: [
        2,
        () =>
          giveUp(() => retype(text.slice(0, caret) + text.slice(caret + 1))),
      ],
      split: [
        6,
        () =>
          edit(
            entries.flatMap(
              (entry) =>
                (entry.key === key && halvesOf(entry, caret, canvas)) || entry,
            ),
          ),
      ],
      join: [
        6,
        () =>
          edit(withLinesJoined(entries, [key, entries[at + 1]?.key], canvas)),
      ],
      move: [1, () => edit(shifted(entries, { key }, random(2) ? 1 : -1))],
      drag: [
        1,
        () =>
          box &&
          edit(
            reshaped(
              entries,
              { key },
              moved(box, { x: 3, y: 2 }, wholeCanvas(canvas)),
            ),
          ),
      ],
      replace: [
        1,
        () =>
          edit(
            replacedAll(
              entries,
              patternOf({ text: " ", matchCase: true, wholeWord: false })!,
              "  ",
            ),
          ),
      ],
      remove: [
        1,
        () =>
          entries.length > 3 && giveUp(() => edit(removed(entries, { key }))),
      ],
      undo: [5, step("undo")],
      redo: [2, step("redo")],
      compose: [
        1,
        () =>
          editor.do({ type: "compose", composing: !editor.draft.composing }),
      ],
      advance: [14, () => editor.advance()],
      save: [8, () => [1, 2, 3].forEach(() => editor.advance())],
      fetch: [6, () => editor.fetch()],
      cut: [3, () => editor.cut()],
      reconnect: [5, () => ((editor.online = true), editor.fetch())],
      reload: [2, () => editor.reload()],
      resolve: [4, () => resolve(editor)],
      job: [2, job],
      mark: [
        marking ? 10 : 0,
        () =>
          text[caret]?.trim() &&
          edit(
            changed(entries, key, (entry) =>
              withMark(entry, {
                type: `on-${text[caret]}`,
                start: caret,
                end: caret + 1,
                value: own(),
              }),
            ),
          ),
      ],
      note: [
        marking ? 4 : 0,
        () =>
          key &&
          edit(
            changed(entries, key, (entry) =>
              withNotes(entry, [
                ...entry.notes,
                { id: own(), text: written.at(-1)! },
              ]),
            ),
          ),
      ],
    };
    const names = Object.entries(moves).flatMap(([name, [weight]]) =>
      Array<string>(weight).fill(name),
    );
    const name = names[random(names.length)];
    const was = editor.draft;
    log.push(`${who} ${name} ${at}:${caret}`);
    moves[name][1]();
    if (editor.draft === was) log.pop();
    else
      log.push(
        `  r${editor.draft.base.revision} ${editor.draft.entries.map((entry) => `${entry.key.slice(0, 4)}${editor.draft.conflicts.has(entry.key) ? "!" : "="}${entry.text}/${lettersOf([entry]).slice(entry.text.replace(/\s/g, "").length).join("")}`).join("|")}`,
      );
    const shown = lettersOf(editor.draft.entries);
    expect(new Set(shown).size, "doubled on screen").toBe(shown.length);
  }

  for (
    let round = 0;
    round < 100 && (round < 2 || editors.some(({ draft }) => hasWork(draft)));
    round++
  )
    for (const editor of editors) {
      editor.online = true;
      editor.do({ type: "compose", composing: false });
      editor.fetch();
      resolve(editor);
      editor.advance();
    }
  for (const editor of editors) {
    editor.fetch();
    expect(hasWork(editor.draft)).toBe(false);
    expect(editor.draft.entries).toEqual(server.newest.entries);
  }
  expect(
    without(without(written, givenUp), lettersOf(server.newest.entries)),
    "lost",
  ).toEqual([]);
  for (const { text, marks } of server.newest.entries)
    for (const { type, start, end, continues } of marks)
      if (!continues && text.includes(type.slice(3)))
        expect(text.slice(start, end), "mark astray").toContain(type.slice(3));
  return { conflicts };
}

test.for([
  ["character", false],
  ["mark or note", true],
] as const)(
  "two editors and a job converge, and no %s is lost or doubled unless someone chose that",
  { timeout: 600_000 },
  ([, marking]) => {
    let conflicts = 0;
    const seeds = Array.from({ length: SEEDS }, (_, at) => at + 1);
    for (const seed of [...RARE_SEEDS, ...seeds]) {
      const log: string[] = [];
      try {
        conflicts += play(seed, log, marking).conflicts;
      } catch (cause) {
        throw new Error(`seed ${seed}, after\n${log.join("\n")}`, { cause });
      }
    }
    // The editors do meet.
    expect(conflicts).toBeGreaterThan(SEEDS);
  },
);
