/** A server, and an editor that drives the real reducer as `PageSync` does. For `together.test.ts`. */
import { expect } from "vitest";
import { aligned } from "./align";
import { readAnnotation } from "./annotation";
import { type Delta, deltaTo, updated } from "./delta";
import { type Draft, hasWork, needsSave, outgoing, startDraft } from "./draft";
import { type Action, reduce } from "./reducer";
import { snapshot, texts } from "./fixtures";
import { set } from "./json";
import { sameMarks } from "./marks";
import {
  annotationsOf,
  byKey,
  type Entries,
  type Entry,
  readPage,
  type Snapshot,
  writePage,
} from "./page";
import { wordsSpellText } from "./words";

const { canvas } = snapshot(1);

export const lettersOf = (entries: Entries) => [
  ...texts(entries).join("").replace(/\s/g, ""),
  ...entries.flatMap(({ marks, notes }) => [
    ...marks.filter(({ continues }) => !continues).map(({ value }) => value!),
    ...notes.map(({ text }) => text),
  ]),
];

export function writtenBy(entry: Entry, writer: string): Entry {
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
export class Server {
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

export class Editor {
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
