import { describeError } from "../../api/errors";
import { followEvents, type ScribeEvent } from "../../api/events";
import type { Rights } from "../../api/roles";
import type { Tone } from "../../theme";
import {
  type Canvas,
  type Key,
  withParent,
  withText,
} from "../model/annotation";
import { keysOf } from "../model/changes";
import { SAME_LINE } from "../model/draft";
import { annotationAt, changed, type Target } from "../model/edits";
import { type Box, least, overlap } from "../model/geometry";
import { placedByPosition, reordered } from "../model/order";
import {
  byKey,
  type Entries,
  type Entry,
  isLine,
  linesOf,
} from "../model/page";
import { asOneLine, changedSpan, type Span } from "../model/words";
import { JobWatch } from "./JobWatch";
import type { PageSync } from "./PageSync";
import type { ReviewWatch } from "./ReviewWatch";
import { Store } from "../../state/Store";

export type Tool = "read" | "adjust" | "line" | "word" | "region";

export type OpenDialog =
  | {
      name: "keys" | "history" | "transcribe" | "reprocess";
      contextName?: string;
    }
  | { name: "word"; line: Key; box: Box };

/** What is on screen and is never saved. */
export interface View {
  /** The draft's lines, and those that a job is still bringing. */
  lines: Entries;
  selected?: Target;
  /** Further lines or words, picked with Shift. */
  also: readonly Target[];
  /** In the selected line. */
  caret: Span;
  /** Set to make the selected line's input take the focus, with `caret`. The input clears it. */
  wantsFocus: boolean;
  tool: Tool;
  rotation: number;
  dialog?: OpenDialog;
  /** Counts requests for the find bar. 0 while it is closed. */
  finding: number;
  pattern?: RegExp;
  palette: boolean;
  /** The server call that the person is waiting for. */
  busy?: string;
  message?: { tone: Tone; text: string };
}

const START: Span = { start: 0, end: 0 };
/** Edits further apart than this undo separately. */
const BURST_MS = 1000;

/** One page in the editor: its draft, its job, and the selection that follows both. */
export class Session extends Store<View> {
  readonly jobs: JobWatch;
  /** From the deep link. 0 leaves the choice to the page's last job, and then to the selection rules. */
  linkedContextId = 0n;
  private burst = { id: 0, subject: "", at: 0 };
  private shown: [Entries?, Entries?] = [];

  /** A reviewer who came by a link to one page has no `review`. */
  constructor(
    readonly page: PageSync,
    readonly rights: Rights,
    readonly review?: ReviewWatch,
  ) {
    super({
      lines: [],
      also: [],
      caret: START,
      wantsFocus: true,
      tool: "read",
      rotation: 0,
      finding: 0,
      palette: false,
    });
    this.jobs = new JobWatch(page);
    page.subscribe(() => this.showLines());
    this.jobs.subscribe(() => this.showLines());
    this.showLines();
  }

  get entries(): Entries {
    return this.page.draft.entries;
  }

  get canvas(): Canvas {
    return this.page.draft.base.canvas;
  }

  get contextId(): bigint {
    return this.linkedContextId || (this.jobs.state.job?.contextId ?? 0n);
  }

  /** The selected line or region, or the line of the selected word. */
  get entry(): Entry | undefined {
    const key = this.state.selected?.key ?? "";
    return byKey(this.state.lines).get(key) ?? byKey(this.entries).get(key);
  }

  get line(): Entry | undefined {
    return this.entry && isLine(this.entry) ? this.entry : undefined;
  }

  /** Follows the server until the returned function is called. */
  connect(): () => void {
    const stops = [
      followEvents({ itemImageId: this.page.itemImageId }, (event) =>
        this.onEvent(event),
      ),
      this.jobs.watch(),
    ];
    if (this.review && this.rights.edit) stops.push(this.review.attend());
    return () => {
      stops.forEach((stop) => stop());
      this.page.saveNow();
    };
  }

  select(
    selected: Target | undefined,
    caret: Span = START,
    wantsFocus = false,
  ): void {
    if (selected?.key !== this.state.selected?.key && !this.page.state.trouble)
      this.page.saveNow();
    this.set({ selected, also: [], caret, wantsFocus });
  }

  /** Puts the caret in a line. */
  write(key: Key, start: number, end = start): void {
    this.select({ key }, { start, end }, true);
  }

  /** Edits of one `subject` in quick succession undo as one. */
  edit(entries: Entries, subject?: string): void {
    if (!this.rights.edit) return;
    const goesOn =
      subject === this.burst.subject && Date.now() - this.burst.at < BURST_MS;
    this.burst = {
      id: this.burst.id + (goesOn ? 0 : 1),
      subject: subject ?? "",
      at: Date.now(),
    };
    this.page.dispatch({
      type: "edit",
      entries,
      burst: subject && String(this.burst.id),
    });
  }

  /** Typing in a line that is still arriving makes it the person's own. Its region has not come yet. */
  type(key: Key, text: string): void {
    const arriving = byKey(this.entries).has(key)
      ? undefined
      : byKey(this.state.lines).get(key);
    const entries = arriving
      ? placedByPosition(this.entries, withParent(arriving, undefined))
      : this.entries;
    this.edit(
      changed(entries, key, (line) => withText(line, asOneLine(text))),
      `text ${key}`,
    );
  }

  /** Goes to what was undone or redone. */
  step(type: "undo" | "redo", inText: boolean): void {
    const before = this.entries;
    const keys = [
      ...(this.page.draft[type].at(-1)?.changes.entries.keys() ?? []),
    ];
    this.page.dispatch({ type });
    const line = keys
      .map((key) => byKey(this.state.lines).get(key))
      .find(Boolean);
    if (!line) return;
    const { end } = changedSpan(
      byKey(before).get(line.key)?.text ?? "",
      line.text,
    );
    if (inText) this.write(line.key, end);
    else if (line.key !== this.state.selected?.key)
      this.select({ key: line.key });
  }

  say(tone: Tone, text: string): void {
    this.set({ message: { tone, text } });
  }

  /** Runs one server action at a time, and shows its failure. */
  async run(busy: string, action: () => Promise<void>): Promise<void> {
    if (this.state.busy) return;
    this.set({ busy, message: undefined });
    await action().catch((error: unknown) =>
      this.say("danger", describeError(error)),
    );
    this.set({ busy: undefined });
  }

  private onEvent(event: ScribeEvent): void {
    if (event.type.startsWith("transcription.task."))
      return this.jobs.noteTask(event);
    if (event.type === "stream.checkpoint") return;
    if (event.type === "annotations.saved")
      this.page.noteRevision(BigInt(event.data.revision ?? 0));
    else {
      this.page.refresh().catch(() => undefined);
      void this.jobs.refresh();
      void this.review?.refresh();
    }
  }

  private showLines(): void {
    const { arriving } = this.jobs.state;
    if (this.shown[0] === this.entries && this.shown[1] === arriving) return;
    this.shown = [this.entries, arriving];
    const lines = withArriving(
      linesOf(this.entries),
      arriving,
      this.page.draft.base.entries,
    );
    const { selected, also } = this.state;
    const exists = (target: Target): boolean =>
      !!(annotationAt(lines, target) ?? annotationAt(this.entries, target));
    if (selected && exists(selected))
      this.set({ lines, also: also.every(exists) ? also : [] });
    else if (selected && exists({ key: selected.key }))
      this.set({ lines, selected: { key: selected.key }, also: [] });
    else this.set({ lines, also: [], ...this.successor(lines) });
  }

  /** When the selected line goes: the line that now covers its ink, or else the one in its place. */
  private successor(lines: Entries): Partial<View> {
    const gone = byKey(this.state.lines).get(this.state.selected?.key ?? "");
    if (!gone)
      return {
        selected:
          this.state.lines.length || !lines[0]
            ? undefined
            : { key: lines[0].key },
      };
    const covering = least(
      lines.filter(({ box }) => overlap(box, gone.box) >= SAME_LINE),
      ({ box }) => -overlap(box, gone.box),
    );
    const next =
      covering ?? lines[this.state.lines.indexOf(gone)] ?? lines.at(-1);
    return {
      selected: next && { key: next.key },
      caret: covering ? this.state.caret : START,
      wantsFocus: document.activeElement instanceof HTMLTextAreaElement,
    };
  }
}

function withArriving(
  lines: Entries,
  arriving: Entries,
  base: Entries,
): Entries {
  const known = (line: Entry): boolean =>
    byKey(lines).has(line.key) || byKey(base).has(line.key);
  const fresh = arriving.filter(
    (line) =>
      !known(line) &&
      !lines.some(({ box }) => overlap(box, line.box) >= SAME_LINE),
  );
  if (!fresh.length) return lines;
  const order = reordered(keysOf(lines), {
    before: [],
    after: keysOf(arriving),
  });
  return order.flatMap(
    (key) => byKey(lines).get(key) ?? byKey(fresh).get(key) ?? [],
  );
}
