import { type CallOptions, Code } from "@connectrpc/connect";
import { api } from "../../api/clients";
import { describeError, hasCode, isUnreachable } from "../../api/errors";
import type { GetAnnotationPageResponse } from "../../gen/scribe/v1/annotation_pb";
import { isEmpty } from "../model/changes";
import {
  type Action,
  type Draft,
  needsSave,
  outgoing,
  reduce,
  startDraft,
} from "../model/draft";
import type { Size } from "../model/geometry";
import { readPage, type Snapshot, writePage } from "../model/page";
import { findWork, keepWork, type Place } from "./storage";
import { coalesced, Store } from "../../state/Store";

/** Why the last exchange with the server failed. */
export interface Trouble {
  kind: "offline" | "signed-out" | "refused";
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
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;
/** How often one save rebases and tries again before it backs off. */
const RACES = 5;

function troubleOf(error: unknown): Trouble {
  const kind = hasCode(error, Code.Unauthenticated)
    ? "signed-out"
    : isUnreachable(error)
      ? "offline"
      : "refused";
  return { kind, message: describeError(error) };
}

/** Keeps one page's draft in step with the server and with the browser's storage. */
export class PageSync extends Store<SyncState> {
  readonly itemImageId: bigint;
  /** Names the workspace, since the person may have moved to another before the last save is through. */
  readonly call: CallOptions;
  private timer?: ReturnType<typeof setTimeout>;
  private unsavedSince?: number;
  private retryMs = FIRST_RETRY_MS;
  private answered = Promise.resolve();

  constructor(
    readonly place: Place,
    private readonly title: string,
    page: GetAnnotationPageResponse,
    { width, height }: Size,
  ) {
    const draft = startDraft(
      readPage(page.annotationPageJson, page.revision, {
        id: page.canvasUri,
        width,
        height,
      }),
    );
    super({
      draft,
      kept: true,
      savedHere: false,
      publishedRevision: page.publishedRevision,
      groundTruth: page.groundTruth,
    });
    this.itemImageId = BigInt(place.imageId);
    this.call = { headers: { "X-Scribe-Workspace-ID": place.workspaceId } };
  }

  get draft(): Draft {
    return this.state.draft;
  }

  /** Whether closing the tab now would leave something that the server lacks. */
  get hasWork(): boolean {
    return !isEmpty(this.draft.local) || this.draft.unconfirmed.length > 0;
  }

  async recover(): Promise<void> {
    try {
      const found = await findWork(this.place, this.draft.base.canvas);
      if (!found.length) return;
      for (const { work } of found) this.dispatch({ type: "recover", work });
      await keepWork(
        this.place,
        this.title,
        this.hasWork ? this.draft : undefined,
      );
      await Promise.all(found.map(({ release }) => release()));
    } catch {
      this.set({ kept: false });
    }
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
        Math.min(PAUSE_MS, this.unsavedSince + LONGEST_WAIT_MS - Date.now()),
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
    await this.save();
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

  private saveAfter(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.saveNow, ms);
  }

  private async reporting(
    exchange: () => Promise<void>,
    endsTrouble: () => boolean,
  ): Promise<void> {
    try {
      await exchange();
    } catch (error) {
      this.set({ trouble: troubleOf(error) });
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
    const page = await api.annotations.getAnnotationPage(
      { itemImageId: this.itemImageId },
      this.call,
    );
    this.set({
      publishedRevision: page.publishedRevision,
      groundTruth: page.groundTruth,
    });
    if (page.revision > this.draft.base.revision)
      this.dispatch({
        type: "remote",
        snapshot: this.read(page.annotationPageJson, page.revision),
      });
  }

  private async send(): Promise<void> {
    // After a failure the server may hold a save whose answer was lost, or anything else.
    if (this.state.trouble) await this.fetch();
    for (
      let race = 1;
      needsSave(this.draft) || this.draft.unconfirmed.length;
      race++
    ) {
      const { base } = this.draft;
      const request = {
        itemImageId: this.itemImageId,
        expectedRevision: base.revision,
        annotationPageJson: writePage(base, outgoing(this.draft)),
      };
      this.dispatch({ type: "sending" });
      try {
        const saved = await api.annotations.saveAnnotationPage(
          request,
          this.call,
        );
        this.dispatch({
          type: "saved",
          snapshot: this.read(saved.annotationPageJson, saved.revision),
        });
        return this.set({ savedHere: true });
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
      }
    }
  }
}
