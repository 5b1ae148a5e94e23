import { CircleAlert, Globe, PenLine } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { pageName } from "../api/items";
import { editorLink } from "../api/links";
import type { ItemImage } from "../gen/scribe/v1/item_pb";
import { TranscriptionJobStatus as Status } from "../gen/scribe/v1/transcription_pb";
import { Spinner } from "../theme";
import { Thumbnail } from "./Thumbnail";

function JobBadge({ image: { jobStatus, corrected } }: { image: ItemImage }): ReactNode {
  if (jobStatus === Status.PENDING || jobStatus === Status.RUNNING) return <span className="badge info"><Spinner />Transcribing</span>;
  if (jobStatus === Status.FAILED) return <span className="badge danger"><CircleAlert aria-hidden />Failed</span>;
  if (corrected) return <span className="badge"><PenLine aria-hidden />Corrected</span>;
  return jobStatus === Status.CANCELED ? <span className="badge warning">Stopped</span> : <span className="badge">Uncorrected</span>;
}

// An item has up to 5,000 of these, and is read again whenever one changes.
export const PageTile = memo(function PageTile({ image, number }: { image: ItemImage; number: number }): ReactNode {
  const ahead = image.publishedRevision < image.revision;
  return (
    <li className="tile page">
      <Thumbnail image={image} />
      <div className="caption">
        {pageName(image) !== `Page ${image.sequence}` && <span className="muted">{number}</span>}
        <Link className="truncate" dir="auto" href={editorLink({ itemImageId: image.id })} title={pageName(image)}>{pageName(image)}</Link>
      </div>
      <span className="badges">
        <JobBadge image={image} />
        {image.publishedRevision > 0n && <span className={ahead ? "badge info" : "badge success"}><Globe aria-hidden />{ahead ? "Draft is ahead" : "Published"}</span>}
      </span>
    </li>
  );
});
