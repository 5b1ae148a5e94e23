import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { api } from "../../api/clients";
import { hasCode, isUnreachable } from "../../api/errors";
import type { GetAnnotationPageResponse } from "../../gen/scribe/v1/annotation_pb";
import type { ItemImage } from "../../gen/scribe/v1/item_pb";
import { updated } from "../model/delta";
import { readPage, type Snapshot, writePage } from "../model/page";
import { mayBeReframed, sameFrame } from "../model/reframe";
import type { Place } from "./storage";

export type StoredPage = Pick<
  GetAnnotationPageResponse,
  | "annotationPageJson"
  | "canvasUri"
  | "revision"
  | "publishedRevision"
  | "groundTruth"
>;

/** A revision, and where the page stands. */
export interface Newest extends Pick<
  StoredPage,
  "publishedRevision" | "groundTruth"
> {
  snapshot: Snapshot;
}

/** The browser's sign-in is no longer that of the person whose work this is. */
export class OtherPerson extends Error {
  constructor() {
    super(
      "Someone else has signed in on this browser, or you are no longer in this workspace.",
    );
  }
}

export function snapshotOf(
  page: StoredPage,
  { width, height, quarterTurns }: ItemImage,
): Snapshot {
  return readPage(page.annotationPageJson, page.revision, {
    id: page.canvasUri,
    width,
    height,
    quarterTurns,
  });
}

/** What one page's draft needs to know from the server. */
export class PageReader {
  readonly itemImageId: bigint;
  /** Names the workspace, since the person may have moved to another before the last save is through. */
  readonly call: CallOptions;

  constructor(private readonly place: Place) {
    this.itemImageId = BigInt(place.imageId);
    this.call = { headers: { "X-Scribe-Workspace-ID": place.workspaceId } };
  }

  /** The newest revision, in its own frame: a colleague may have turned the page since `base`. */
  async newest(base: Snapshot): Promise<Newest> {
    const newest = (await this.changed(base)) ?? (await this.whole(base));
    const { snapshot } = newest;
    if (snapshot.revision <= base.revision)
      return { ...newest, snapshot: base };
    if (!mayBeReframed(base.entries, snapshot.entries)) return newest;
    const { itemImageId, call } = this;
    const { image } = await api.items.getItemImage({ itemImageId }, call);
    if (!image || sameFrame(image, base.canvas)) return newest;
    if (image.revision !== snapshot.revision) return this.newest(base);
    const { width, height, quarterTurns } = image;
    const canvas = { ...base.canvas, width, height, quarterTurns };
    return {
      ...newest,
      snapshot: readPage(writePage(snapshot), snapshot.revision, canvas),
    };
  }

  /** Nothing if the server cannot tell what has changed since `base`, as after its database was restored. */
  private async changed(base: Snapshot): Promise<Newest | undefined> {
    const update = await api.annotations
      .getPageChanges(
        { itemImageId: this.itemImageId, sinceRevision: base.revision },
        this.call,
      )
      .catch((error: unknown) => {
        if (isUnreachable(error)) throw error;
      });
    const snapshot = update && updated(base, update);
    return snapshot ? { ...update, snapshot } : undefined;
  }

  private async whole({ canvas, entries }: Snapshot): Promise<Newest> {
    const { itemImageId, call } = this;
    const page = await api.annotations.getAnnotationPage({ itemImageId }, call);
    const { annotationPageJson, revision } = page;
    return {
      ...page,
      snapshot: readPage(annotationPageJson, revision, canvas, entries),
    };
  }

  /** An earlier revision, which comes in the frame of the newest. Nothing if the history lacks it. */
  async earlier(
    revision: bigint,
    newest: Snapshot,
  ): Promise<Snapshot | undefined> {
    if (revision < 1n || revision > newest.revision) return undefined;
    if (revision === newest.revision) return newest;
    try {
      const { annotationPageJson } = await api.annotations.getPageRevision(
        { itemImageId: this.itemImageId, revision },
        this.call,
      );
      return readPage(
        annotationPageJson,
        revision,
        newest.canvas,
        newest.entries,
      );
    } catch (error) {
      if (hasCode(error, Code.NotFound)) return undefined;
      throw error;
    }
  }

  /** Tabs share one sign-in, and a save bears the name of whoever holds it. */
  async checkPerson(): Promise<void> {
    const me = await api.auth
      .getAuthMe({}, this.call)
      .catch((error: unknown) => {
        throw hasCode(error, Code.PermissionDenied) ||
          hasCode(error, Code.NotFound)
          ? new OtherPerson()
          : error;
      });
    if (!me.authenticated)
      throw new ConnectError("signed out", Code.Unauthenticated);
    if (String(me.user?.id) !== this.place.userId) throw new OtherPerson();
  }
}
