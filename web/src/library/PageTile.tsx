import { CircleAlert, Globe, Lock, Undo2 } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { pageName, wasReturned } from "../api/items";
import { editorLink } from "../api/links";
import { useMember } from "../app/member";
import { type ItemImage, PageState } from "../gen/scribe/v1/item_pb";
import { TranscriptionJobStatus as Status } from "../gen/scribe/v1/transcription_pb";
import { PageMenu } from "../project/PageMenu";
import { StateLabel } from "../project/states";
import { Spinner } from "../theme";
import { Thumbnail } from "./Thumbnail";

function JobBadge({ image }: { image: ItemImage }): ReactNode {
  const { jobStatus, state } = image;
  if (jobStatus === Status.PENDING || jobStatus === Status.RUNNING)
    return (
      <span className="badge info">
        <Spinner />
        Transcribing
      </span>
    );
  if (jobStatus === Status.FAILED)
    return (
      <span className="badge danger">
        <CircleAlert aria-hidden />
        Failed
      </span>
    );
  if (jobStatus === Status.CANCELED && state === PageState.UNTRANSCRIBED)
    return <span className="badge warning">Stopped</span>;
  if (state === PageState.IN_PROGRESS && wasReturned(image))
    return (
      <span className="badge warning">
        <Undo2 aria-hidden />
        Returned
      </span>
    );
  return (
    <span className="badge">
      <StateLabel state={state} />
    </span>
  );
}

// An item has up to 5,000 of these, and is read again whenever one changes.
export const PageTile = memo(function PageTile({
  image,
  number,
  collection,
}: {
  image: ItemImage;
  number: number;
  /** Its item's, where the editor looks for the next page. */
  collection: string;
}): ReactNode {
  const { release } = useMember().rights;
  const ahead = image.publishedRevision < image.revision;
  return (
    <li className="tile page">
      <Thumbnail image={image} />
      <div className="caption">
        {pageName(image) !== `Page ${image.sequence}` && (
          <span className="muted">{number}</span>
        )}
        <Link
          className="truncate"
          dir="auto"
          href={editorLink({ itemImageId: image.id, collection })}
          title={pageName(image)}
        >
          {pageName(image)}
        </Link>
        {release && <PageMenu image={image} />}
      </div>
      <span className="badges">
        <JobBadge image={image} />
        {image.withheld && (
          <span className="badge warning" title={image.withheld.reason}>
            <Lock aria-hidden />
            Withheld
          </span>
        )}
        {image.publishedRevision > 0n && (
          <span className={ahead ? "badge info" : "badge success"}>
            <Globe aria-hidden />
            {ahead ? "Draft is ahead" : "Published"}
          </span>
        )}
      </span>
      {image.openBy && (
        <span className="badge info open-by">
          Open to <bdi>{image.openBy}</bdi>
        </span>
      )}
    </li>
  );
});
