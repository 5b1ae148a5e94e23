import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { api } from "../../api/clients";
import { hasCode } from "../../api/errors";
import type { GetAnnotationPageResponse } from "../../gen/scribe/v1/annotation_pb";
import type { ItemImage } from "../../gen/scribe/v1/item_pb";
import { readPage, type Snapshot } from "../model/page";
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
  async newest(base: Snapshot): Promise<[StoredPage, Snapshot]> {
    const { itemImageId, call } = this;
    const page = await api.annotations.getAnnotationPage({ itemImageId }, call);
    if (page.revision <= base.revision) return [page, base];
    const snapshot = readPage(
      page.annotationPageJson,
      page.revision,
      base.canvas,
      base.entries,
    );
    if (!mayBeReframed(base.entries, snapshot.entries)) return [page, snapshot];
    const { item } = await api.items.getEditorManifest({ itemImageId }, call);
    const image = item?.images.find(({ id }) => id === itemImageId);
    if (!image || sameFrame(image, base.canvas)) return [page, snapshot];
    return image.revision === page.revision
      ? [page, snapshotOf(page, image)]
      : this.newest(base);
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
