import { describeError } from "../../api/errors";
import { followEvents, type ScribeEvent } from "../../api/events";
import type { Rights } from "../../api/roles";
import type { Tone } from "../../theme";
import { withModelReading, withParent } from "../model/amending";
import type { Canvas, Key } from "../model/annotation";
import { withArriving } from "../model/arriving";
import { cellOf, tableOf } from "../model/cells";
import { annotationAt, changed, type Target } from "../model/edits";
import { type Box, least, overlap, SAME_LINE } from "../model/geometry";
import { sameGrid } from "../model/grid";
import { excessOf } from "../model/limits";
import { type Retyping, typedSplice, withTyped } from "../model/marking";
import type { Mark } from "../model/marks";
import {
  byKey,
  type Entries,
  type Entry,
  isLine,
  linesOf,
} from "../model/page";
import { indexOfRow, type Row, rowsOf, type Stop, stopIn } from "../model/rows";
import { lineFor, withLineInTable } from "../model/tables";
import type { Span } from "../model/text";
import { asOneLine, changedSpan } from "../model/words";
import { JobWatch } from "./JobWatch";
import type { PageSync } from "./PageSync";
import type { ReviewWatch } from "./ReviewWatch";
import { coalesced, Store } from "../../state/Store";

export type Tool =
  "read" | "adjust" | "points" | "line" | "word" | "region" | "table";

export type OpenDialog =
  | {
      name: "keys" | "history" | "direction" | "transcribe" | "reprocess";
      contextName?: string;
    }
  | { name: "word"; line: Key; box: Box }
  | { name: "mark"; line: Entry; mark: Mark }
  | { name: "notes" | "line-type"; line: Key }
  | { name: "carry"; table: Key };

/** What is on screen and is never saved. */
export interface View {
  /** The draft's lines, and those that a job is still bringing. */
  lines: Entries;
  rows: readonly Row[];
  /** Holds the caret in an empty cell. It enters the draft only once it is written in. */
  blank?: Entry;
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
  /** The server calls that the person is waiting for. */
  busy: readonly string[];
  message?: { tone: Tone; text: string };
  /** For screen readers, what others see at a glance. */
  announcement?: string;
}

const START: Span = { start: 0, end: 0 };
/** Edits further apart than this undo separately. */
const BURST_MS = 1000;
/** How often to look for work that another tab has left behind. */
const LEFT_WORK_MS = 3000;

/** One page in the editor: its draft, its job, and the selection that follows both. */
export class Session extends Store<View> {
  readonly jobs: JobWatch;
  /** From the deep link. 0 leaves the choice to the page's last job, and then to the selection rules. */
  linkedContextId = 0n;
  private burst = { id: 0, subject: "", at: 0 };
  private retyping?: { line: Entry; marks?: Retyping };
  /** Whether the page is on screen. */
  shown = false;
  private drawn: [Entries?, Entries?] = [];

  /** A reviewer who came by a link to one page has no `review`. */
  constructor(
    readonly page: PageSync,
    readonly rights: Rights,
    readonly review?: ReviewWatch,
  ) {
    super({
      lines: [],
      rows: [],
      also: [],
      caret: START,
      wantsFocus: true,
      tool: "read",
      rotation: 0,
      finding: 0,
      palette: false,
      busy: [],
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
    return this.lineAt(key) ?? byKey(this.entries).get(key);
  }

  /** Any line on screen, whether or not it is in the draft. */
  lineAt(key: Key): Entry | undefined {
    const { lines, blank } = this.state;
    return byKey(lines).get(key) ?? (blank?.key === key ? blank : undefined);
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
    if (this.review && this.rights.edit)
      stops.push(this.review.attend(this.rights.approve));
    const timer = setInterval(this.takeUpWork, LEFT_WORK_MS);
    this.shown = true;
    return () => {
      this.shown = false;
      clearInterval(timer);
      stops.forEach((stop) => stop());
      this.page.saveNow();
    };
  }

  takeUpWork = coalesced(async () => {
    // What cannot be taken up now stays in storage, for the next try.
    if (this.rights.edit && (await this.page.takeUpWork().catch(() => false)))
      this.say("info", "Your unsaved changes from last time are back.");
  });

  select(
    selected: Target | undefined,
    caret: Span = START,
    wantsFocus = false,
    blank = this.state.blank,
  ): void {
    const left = this.rowKey;
    this.set({
      selected,
      also: [],
      caret,
      wantsFocus,
      blank: blank?.key === selected?.key ? blank : undefined,
    });
    if (left !== this.rowKey && !this.page.state.trouble) this.page.saveNow();
  }

  /** Leaving this saves the page. In a table it is the row, or each short cell would make a revision. */
  private get rowKey(): string | undefined {
    const { rows, selected } = this.state;
    return rows[indexOfRow(rows, this.entry)]?.key ?? selected?.key;
  }

  /** `caret` is cut to the text that is there. */
  goTo(stop: Stop, { start, end }: Span = START, wantsFocus = true): void {
    const line =
      "line" in stop
        ? stop.line
        : lineFor(this.entries, stop.table, stop.cell, this.canvas);
    const { length } = line.text;
    this.select(
      { key: line.key },
      { start: Math.min(start, length), end: Math.min(end, length) },
      wantsFocus,
      "cell" in stop ? line : undefined,
    );
  }

  /** Puts the caret in a line. */
  write(key: Key, start: number, end = start): void {
    this.select({ key }, { start, end }, true);
  }

  /** Answers whether the edit was made. Edits of one `subject` in quick succession undo as one. */
  edit(entries: Entries, subject?: string): boolean {
    // A page that the server has let grow beyond a limit can still be worked on.
    const excess = !excessOf(this.entries) && excessOf(entries);
    if (excess) this.say("warning", excess);
    if (excess || !this.rights.edit) return false;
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
    return true;
  }

  /** Changing a line that is still arriving makes it the person's own. Its region has not come yet. */
  changeLine(
    key: Key,
    change: (line: Entry) => Entry,
    subject?: string,
  ): boolean {
    const line = this.lineAt(key);
    if (!line || !this.rights.edit) return false;
    if (line === this.state.blank) {
      const written = change(line);
      return (
        written === line ||
        this.edit(withLineInTable(this.entries, written), subject)
      );
    }
    if (!byKey(this.entries).has(key))
      this.page.dispatch({
        type: "adopt",
        line: withModelReading(withParent(line, undefined), line.text),
      });
    return this.edit(changed(this.entries, key, change), subject);
  }

  /** `caret` is where the typing has left it. */
  type(key: Key, typed: string, caret: number): void {
    const text = asOneLine(typed);
    this.changeLine(
      key,
      (old) => {
        if (old.text === text) return old;
        const earlier = this.retyping?.line;
        const goesOn = earlier?.key === key && earlier.text === old.text;
        const [line, marks] = withTyped(
          old,
          text,
          typedSplice(old.text, text, this.state.caret, caret),
          goesOn ? this.retyping?.marks : undefined,
        );
        this.retyping = { line, marks };
        return line;
      },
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
    if (this.entries === before)
      return this.say(
        "warning",
        `That cannot be ${type === "undo" ? "undone" : "redone"}: someone else has changed the same lines since.`,
      );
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

  /** Runs a server action beside any others, and shows its failure. Asking again for one that is running does nothing. */
  async run(label: string, action: () => Promise<void>): Promise<void> {
    if (this.state.busy.includes(label)) return;
    this.set({ busy: [...this.state.busy, label], message: undefined });
    await action().catch((error: unknown) =>
      this.say("danger", describeError(error)),
    );
    this.set({ busy: this.state.busy.filter((other) => other !== label) });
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
    if (this.drawn[0] === this.entries && this.drawn[1] === arriving) return;
    const [before = []] = this.drawn;
    this.drawn = [this.entries, arriving];
    const lines = withArriving(
      linesOf(this.entries),
      arriving,
      this.page.draft.base.entries,
    );
    const { selected, also, blank } = this.state;
    const shown = { lines, rows: rowsOf(lines, this.entries), also: [] };
    const exists = (target: Target): boolean =>
      !!(annotationAt(lines, target) ?? annotationAt(this.entries, target));
    const table = tableOf(this.entries, blank);
    if (selected && exists(selected))
      this.set({ ...shown, also: also.every(exists) ? also : [] });
    else if (selected && exists({ key: selected.key }))
      this.set({ ...shown, selected: { key: selected.key } });
    else if (blank && table && selected?.key === blank.key) {
      this.set(shown);
      // Its cell has another shape now, and may have other lines.
      if (!sameGrid(table.grid, tableOf(before, blank)?.grid))
        this.goTo(
          stopIn(shown.rows, table, cellOf(table, blank)),
          START,
          document.activeElement instanceof HTMLTextAreaElement,
        );
    } else this.set({ ...shown, blank: undefined, ...this.successor(lines) });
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
