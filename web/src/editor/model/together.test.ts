/**
 * Two editors and a job work on one page, through an unreliable network. Every character is unique, so the end shows
 * whether one was lost or doubled, and so is every mark and note. The editors are the real reducer, driven as `PageSync` drives it.
 */
import { expect, test } from "vitest";
import { aligned } from "./align";
import { withNotes, withText } from "./amending";
import { readAnnotation } from "./annotation";
import { type Delta, deltaTo, updated } from "./delta";
import {
  conflictsOf,
  type Draft,
  hasWork,
  needsSave,
  outgoing,
  startDraft,
} from "./draft";
import { changed, removed, reshaped } from "./edits";
import { type Action, reduce } from "./reducer";
import { shifted } from "./shifting";
import { patternOf, replacedAll } from "./find";
import { annotation, line, randomFrom, snapshot, texts } from "./fixtures";
import { moved, wholeCanvas } from "./geometry";
import { withLinesJoined } from "./join";
import { set } from "./json";
import { withMark, withTyped } from "./marking";
import { sameMarks, spliceBetween } from "./marks";
import {
  annotationsOf,
  byKey,
  type Entries,
  type Entry,
  readPage,
  type Snapshot,
  writePage,
} from "./page";
import { halvesOf } from "./split";
import { wordsSpellText } from "./words";

const SEEDS = Number(process.env.SCRIBE_SEEDS ?? 150);
/** Each plays something that is too rare for the first seeds to meet. */
const RARE_SEEDS = [2682, 2874, 4999, 6128, 8675];
const MOVES = 70;
const { canvas } = snapshot(1);

const lettersOf = (entries: Entries) => [
  ...texts(entries).join("").replace(/\s/g, ""),
  ...entries.flatMap(({ marks, notes }) => [
    ...marks.filter(({ continues }) => !continues).map(({ value }) => value!),
    ...notes.map(({ text }) => text),
  ]),
];
const without = (all: string[], some: string[]) =>
  all.filter((letter) => !some.includes(letter));

function writtenBy(entry: Entry, writer: string): Entry {
  return {
    ...readAnnotation(set(entry.json, ["writtenBy"], writer), canvas),
    words: entry.words,
  };
}

interface Save {
  base: Snapshot;
  changes: Delta;
  annotationCount: number;
}

/** Stores as the server does, and refuses a draft that the server would store with other text. */
class Server {
  constructor(readonly history: Snapshot[]) {}

  get newest(): Snapshot {
    return this.history.at(-1)!;
  }

  at(revision: bigint): Snapshot | undefined {
    return this.history[Number(revision) - 1];
  }

  commit(entries: Entries): void {
    const letters = lettersOf(entries);
    expect(
      letters.filter((letter, at) => letters.indexOf(letter) !== at),
      "doubled",
    ).toEqual([]);
    const { newest } = this;
    this.history.push(
      readPage(
        writePage(newest, entries),
        newest.revision + 1n,
        canvas,
        newest.entries,
      ),
    );
  }

  /** The newest revision, as an editor that holds `base` makes it of the changes since. */
  since(base: Snapshot): Snapshot {
    const { revision, entries, annotations } = this.newest;
    return updated(base, {
      revision,
      changes: deltaTo(entries, this.at(base.revision)!),
      annotationCount: annotations.length,
    })!;
  }

  save({ base, changes, annotationCount }: Save): Snapshot | undefined {
    const { revision } = base;
    if (revision !== this.newest.revision) return undefined;
    const { entries } = updated(this.newest, {
      revision,
      changes,
      annotationCount,
    })!;
    const words = (entry: Entry) =>
      entry.words.map(({ text }) => text).join(" ");
    this.commit(
      entries.map((entry) => {
        const old = byKey(this.newest.entries).get(entry.key);
        if (old?.text !== entry.text)
          return writtenBy(aligned(entry, canvas), "person");
        if (
          entry.words.length &&
          (old.words.length
            ? words(entry) !== words(old)
            : !wordsSpellText(entry))
        )
          throw new Error(`the words would respell "${entry.text}"`);
        if (!sameMarks(old.marks, entry.marks))
          return writtenBy(entry, "person");
        return old.writtenBy ? writtenBy(entry, old.writtenBy) : entry;
      }),
    );
    return this.since(base);
  }
}

class Editor {
  draft: Draft;
  online = true;
  /** A save on its way, and then its answer. */
  private flight?: Save & {
    answer?: Snapshot | "stale";
  };
  readonly typed: string[] = [];

  constructor(private readonly server: Server) {
    this.draft = startDraft(server.newest);
  }

  do(action: Action): void {
    this.draft = reduce(this.draft, action);
  }

  fetch(): void {
    if (!this.online) return;
    const next = this.server.at(this.draft.base.revision + 1n);
    if (next && this.draft.unconfirmed.length)
      this.do({ type: "confirm", snapshot: next });
    this.do({
      type: "remote",
      snapshot: this.server.since(this.draft.pending ?? this.draft.base),
    });
  }

  /** Takes a save one stage further. */
  advance(): void {
    const { flight, draft } = this;
    if (!this.online) return;
    if (!flight) {
      if (draft.pending || !(needsSave(draft) || draft.unconfirmed.length))
        return;
      const { base } = draft;
      this.flight = {
        base,
        changes: deltaTo(outgoing(draft), base),
        annotationCount: annotationsOf(outgoing(draft)).length,
      };
      this.do({ type: "sending" });
    } else if (!flight.answer)
      flight.answer = this.server.save(flight) ?? "stale";
    else {
      this.flight = undefined;
      if (flight.answer !== "stale")
        return this.do({ type: "saved", snapshot: flight.answer });
      this.do({ type: "save-failed", maybeStored: false });
      this.fetch();
    }
  }

  cut(): void {
    if (this.flight) this.do({ type: "save-failed", maybeStored: true });
    [this.online, this.flight] = [false, undefined];
  }

  reload(): void {
    const work = this.draft;
    [this.online, this.flight, this.draft] = [
      true,
      undefined,
      startDraft(this.server.newest),
    ];
    const history = [0n, 1n].flatMap(
      (step) => this.server.at(work.base.revision + step) ?? [],
    );
    if (hasWork(work)) this.do({ type: "recover", work, history });
  }
}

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
