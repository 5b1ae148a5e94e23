import { api } from "../../api/clients";
import { type ItemImage, PageState } from "../../gen/scribe/v1/item_pb";
import { coalesced, Store } from "../../state/Store";
import { findImage, type ImageInItem } from "./neighbours";
import type { PageSync } from "./PageSync";

export interface ReviewState {
  inItem: ImageInItem;
  /** A colleague who had the page open first. */
  openBy: string;
}

/** The server forgets after a minute. */
const PRESENCE_MS = 20_000;

/** Where a page stands in the project, and who else is on it. */
export class ReviewWatch extends Store<ReviewState> {
  private handedIn = false;

  constructor(
    private readonly page: PageSync,
    inItem: ImageInItem,
  ) {
    super({ inItem, openBy: "" });
  }

  get image(): ItemImage {
    return this.state.inItem.image;
  }

  /** A save since the last reading has reopened the page, unless it waits for review. */
  stateAt(revision: bigint): PageState {
    const { state, revision: read } = this.image;
    return revision <= read || state === PageState.NEEDS_REVIEW
      ? state
      : PageState.IN_PROGRESS;
  }

  /**
   * Keeps colleagues off the page until the returned function is called. A page that waits for review is held only by
   * its reviewer, or nobody would be offered the last page that each person has handed in and stayed on.
   */
  attend(mayApprove: boolean): () => void {
    const holds = (): boolean =>
      this.image.state !== PageState.NEEDS_REVIEW ||
      (mayApprove && !this.handedIn);
    const tell = (close: boolean): void => {
      api.project
        .openPage({ itemImageId: this.page.itemImageId, close }, this.page.call)
        .then(
          ({ openBy }) => this.set({ openBy }),
          () => undefined,
        );
    };
    let held = holds();
    const unsubscribe = this.subscribe(() => {
      if (held === holds()) return;
      held = !held;
      tell(!held);
    });
    const timer = setInterval(
      () => document.hidden || !held || tell(false),
      PRESENCE_MS,
    );
    tell(!held);
    return () => {
      unsubscribe();
      clearInterval(timer);
      tell(true);
    };
  }

  refresh = coalesced(() =>
    findImage(this.page.itemImageId, this.page.call).then(
      (inItem) => this.set({ inItem }),
      // The page reports an unreachable server.
      () => undefined,
    ),
  );

  async mark(state: PageState, note = ""): Promise<void> {
    const { image } = await api.project.setPageState({
      itemImageId: this.page.itemImageId,
      expectedRevision: await this.page.savedRevision(),
      state,
      note,
    });
    this.handedIn = state === PageState.NEEDS_REVIEW;
    if (image) this.set({ inItem: { ...this.state.inItem, image } });
  }
}
