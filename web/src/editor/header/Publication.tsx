import { Globe } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { PageState } from "../../gen/scribe/v1/item_pb";
import { useStore } from "../../state/Store";
import { Button } from "../../theme";
import { isEmpty } from "../model/changes";
import type { SyncState } from "../session/PageSync";
import type { Session } from "../session/Session";
import { askToPublish } from "./publishing";

function publicationOf({
  draft,
  publishedRevision,
}: SyncState): "private" | "current" | "behind" {
  if (!publishedRevision) return "private";
  return publishedRevision === draft.base.revision && isEmpty(draft.local)
    ? "current"
    : "behind";
}

/** Publishing is the next step only for an approved page, or for someone who came by a link to review it. */
export function usePublishIsNext({ page, review, rights }: Session): boolean {
  const isNext = (): boolean =>
    rights.release &&
    publicationOf(page.state) !== "current" &&
    (!review ||
      review.stateAt(page.draft.base.revision) === PageState.APPROVED);
  useSyncExternalStore((review ?? page).subscribe, isNext);
  return useSyncExternalStore(page.subscribe, isNext);
}

export function Publication({ session }: { session: Session }): ReactNode {
  const state = useStore(session.page, publicationOf);
  const isNext = usePublishIsNext(session);
  if (state === "current") {
    return (
      <a
        className="button published"
        href={`/p/${session.page.itemImageId}`}
        target="_blank"
        rel="noreferrer"
        title="Open the public page"
      >
        <Globe aria-hidden /> Published
      </a>
    );
  }
  return (
    <>
      {state === "behind" && (
        <span
          className="badge info ahead"
          title="The public sees an earlier revision"
        >
          Draft is ahead
        </span>
      )}
      {session.rights.release && (
        <Button
          className="publish"
          variant={isNext ? "primary" : "plain"}
          onClick={() => askToPublish(session)}
        >
          {state === "behind" ? "Publish changes" : "Publish"}
        </Button>
      )}
    </>
  );
}
