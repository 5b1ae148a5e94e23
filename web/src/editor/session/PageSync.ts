import { type CallOptions, Code } from "@connectrpc/connect";
import { api } from "../../api/clients";
import { describeError, hasCode, isUnreachable } from "../../api/errors";
import type { ItemImage } from "../../gen/scribe/v1/item_pb";
import { coalesced, Store } from "../../state/Store";
import { deltaTo, updated } from "../model/delta";
import {
  type Draft,
  hasWork,
  needsSave,
  outgoing,
  startDraft,
  type Work,
} from "../model/draft";
import { readPage, type Snapshot, writePage } from "../model/page";
import { type Action, reduce } from "../model/reducer";
import {
  OtherPerson,
  PageReader,
  snapshotOf,
  type StoredPage,
} from "./PageReader";
import { keepWork, offerLeftWork, type Place } from "./storage";

/** Why the last exchange with the server failed. */
export interface Trouble {
  kind: "offline" | "signed-out" | "other-person" | "gone" | "refused";
  message: string;
}

export interface SyncState {
  draft: Draft;
  trouble?: Trouble;
  /** False when the browser's storage refuses the draft. */
  kept: boolean;
  /** Whether this visit has stored anything. A revision made by a job or a colleague is not our save. */
  savedHere: boolean;
  publishedRevision: bigint;
  groundTruth: boolean;
}

const PAUSE_MS = 1500;
/** Someone who never pauses is saved this often. */
const LONGEST_WAIT_MS = 10_000;
/** A phone's keyboard composes each word until the next begins, so a composition that rests this long is saved after all. */
const COMPOSING_MS = 30_000;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;
/** How often one save rebases and tries again before it backs off. */
const RACES = 5;

function kindOf(error: unknown): Trouble["kind"] {
  if (error instanceof OtherPerson) return "other-person";
  if (hasCode(error, Code.Unauthenticated)) return "signed-out";
  if (hasCode(error, Code.NotFound)) return "gone";
  return isUnreachable(error) ? "offline" : "refused";
}

/** Keeps one page's draft in step with the server and with the browser's storage. */
export class PageSync extends Store<SyncState> {
  readonly itemImageId: bigint;
  readonly call: CallOptions;
  private readonly server: PageReader;
  private timer?: ReturnType<typeof setTimeout>;
  private unsavedSince?: number;
  private discarded = false;
  private retryMs = FIRST_RETRY_MS;
  private answered = Promise.resolve();

  constructor(
    readonly place: Place,
    private readonly title: string,
    page: StoredPage,
    image: ItemImage,
  ) {
    super({
      draft: startDraft(snapshotOf(page, image)),
      kept: true,
      savedHere: false,
      publishedRevision: page.publishedRevision,
      groundTruth: page.groundTruth,
    });
    this.server = new PageReader(place);
    this.itemImageId = this.server.itemImageId;
    this.call = this.server.call;
  }

  get draft(): Draft {
    return this.state.draft;
  }

  get hasWork(): boolean {
    return hasWork(this.draft);
  }

  /** The page as the server last gave it. */
  get stored(): StoredPage {
    const {
      draft: { base },
      publishedRevision,
      groundTruth,
    } = this.state;
    return {
      annotationPageJson: writePage(base),
      canvasUri: base.canvas.id,
      revision: base.revision,
      publishedRevision,
      groundTruth,
    };
  }

  /**
   * Takes up what closed tabs left unsaved, and answers whether there was any. One tab's work is saved before the
   * next is laid over it, so where they differ the person is asked, as with a colleague.
   */
  async takeUpWork(): Promise<boolean> {
    let found = false;
    if (!this.hasWork)
      await offerLeftWork(this.place, this.draft.base.canvas, async (work) => {
        const taken = await this.take(work);
        found ||= taken && this.hasWork;
        return taken;
      });
    return found;
  }

  /** Drops the work, and stops trying to save it. */
  discard(): void {
    this.discarded = true;
    clearTimeout(this.timer);
    this.set({ draft: startDraft(this.draft.base), trouble: undefined });
  }

  dispatch(action: Action): void {
    const draft = reduce(this.draft, action);
    if (draft === this.draft) return;
    this.set({ draft });
    const note = (kept: boolean): unknown =>
      kept === this.state.kept || this.set({ kept });
    keepWork(this.place, this.title, this.hasWork ? draft : undefined).then(
      () => note(true),
      () => note(false),
    );
    if (!needsSave(draft) || draft.sent) this.unsavedSince = undefined;
    // While there is trouble, the retry's own timer stands.
    else if (!this.state.trouble) {
      this.unsavedSince ??= Date.now();
      this.saveAfter(
        draft.composing
          ? COMPOSING_MS
          : Math.min(
              PAUSE_MS,
              this.unsavedSince + LONGEST_WAIT_MS - Date.now(),
            ),
      );
    }
  }

  read(json: string, revision: bigint): Snapshot {
    return readPage(
      json,
      revision,
      this.draft.base.canvas,
      this.draft.base.entries,
    );
  }

  /** Saves now. A failure shows as `trouble` and is tried again. */
  saveNow = (): void => {
    this.save().catch(() => undefined);
  };

  /** The revision that holds everything on screen, for an action that must not run on less. */
  async savedRevision(): Promise<bigint> {
    this.dispatch({ type: "compose", composing: false });
    await this.save();
    await this.server.checkPerson();
    if (this.draft.conflicts.size)
      throw new Error(
        "Choose between your version and your colleague's first.",
      );
    return this.draft.base.revision;
  }

  /** Fetches the newest revision and rebases the draft on it. */
  refresh = coalesced(() =>
    this.reporting(
      () => this.fetch(),
      () => !needsSave(this.draft),
    ),
  );

  /** Somebody saved. Waiting for our own save first spares fetching what it is about to return. */
  noteRevision(revision: bigint): void {
    const check = (): unknown =>
      revision <= this.draft.base.revision || this.refresh();
    (this.draft.sent ? this.answered : Promise.resolve())
      .then(check, check)
      .catch(() => undefined);
  }

  private save = coalesced(
    () =>
      (this.answered = this.reporting(
        () => this.send(),
        () => true,
      )),
  );

  private async take(work: Work): Promise<boolean> {
    if (this.hasWork) return false;
    const { revision } = work.base;
    if (revision > this.draft.base.revision) await this.refresh();
    const { base } = this.draft;
    const known = await this.server.earlier(revision, base);
    const next =
      known &&
      work.unconfirmed.length > 0 &&
      (await this.server.earlier(revision + 1n, base));
    if (this.hasWork || this.draft.base !== base) return false;
    this.dispatch({
      type: "recover",
      work,
      history: [known, next].filter((page) => !!page),
    });
    await keepWork(
      this.place,
      this.title,
      this.hasWork ? this.draft : undefined,
    );
    return true;
  }

  private saveAfter(ms: number): void {
    clearTimeout(this.timer);
    if (!this.discarded) this.timer = setTimeout(this.saveNow, ms);
  }

  private async reporting(
    exchange: () => Promise<void>,
    endsTrouble: () => boolean,
  ): Promise<void> {
    try {
      await exchange();
    } catch (failure) {
      // To another person the page may just be out of sight.
      const error =
        hasCode(failure, Code.NotFound) ||
        hasCode(failure, Code.PermissionDenied)
          ? await this.server.checkPerson().then(
              () => failure,
              (other: unknown) => other,
            )
          : failure;
      this.set({
        trouble: { kind: kindOf(error), message: describeError(error) },
      });
      this.saveAfter(this.retryMs);
      this.retryMs = Math.min(this.retryMs * 2, LAST_RETRY_MS);
      throw error;
    }
    if (!this.state.trouble) return;
    if (!endsTrouble()) return this.saveNow();
    this.retryMs = FIRST_RETRY_MS;
    this.set({ trouble: undefined });
    this.saveAfter(PAUSE_MS);
  }

  private async fetch(): Promise<void> {
    const {
      publishedRevision,
      groundTruth,
      snapshot: newest,
    } = await this.server.newest(this.draft.pending ?? this.draft.base);
    this.set({ publishedRevision, groundTruth });
    // A save that got no answer is either the revision right after its base, or lost.
    const { base, unconfirmed, sent } = this.draft;
    const next =
      unconfirmed.length > 0 &&
      !sent &&
      (await this.server.earlier(base.revision + 1n, newest));
    if (next) this.dispatch({ type: "confirm", snapshot: next });
    this.dispatch({ type: "remote", snapshot: newest });
  }

  private async send(): Promise<void> {
    // After a failure the server may hold a save whose answer was lost, or anything else.
    if (this.state.trouble) await this.fetch();
    // A revision that waits for the end of a composition would have the save refused.
    const isDue = (): boolean =>
      !this.draft.pending &&
      (needsSave(this.draft) || this.draft.unconfirmed.length > 0);
    if (isDue()) await this.server.checkPerson();
    for (let race = 1; isDue(); race++) {
      const { base } = this.draft;
      const request = {
        itemImageId: this.itemImageId,
        expectedRevision: base.revision,
        changes: deltaTo(outgoing(this.draft), base),
      };
      this.dispatch({ type: "sending" });
      let snapshot: Snapshot | undefined;
      try {
        snapshot = updated(
          base,
          await api.annotations.savePageChanges(request, this.call),
        );
      } catch (error) {
        const refused = [
          Code.Aborted,
          Code.InvalidArgument,
          Code.Unauthenticated,
          Code.PermissionDenied,
          Code.NotFound,
          Code.ResourceExhausted,
        ];
        this.dispatch({
          type: "save-failed",
          maybeStored: !refused.some((code) => hasCode(error, code)),
        });
        if (!hasCode(error, Code.Aborted) || race === RACES) throw error;
        await this.fetch();
        continue;
      }
      if (snapshot) this.dispatch({ type: "saved", snapshot });
      else {
        // An answer that does not fit the base is as good as lost.
        this.dispatch({ type: "save-failed", maybeStored: true });
        await this.fetch();
      }
      return this.set({ savedHere: true });
    }
  }
}
