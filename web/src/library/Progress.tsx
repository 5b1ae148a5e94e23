import { CircleAlert, Globe, Lock, Upload } from "lucide-react";
import type { ReactNode } from "react";
import type { ItemProgress } from "../gen/scribe/v1/item_pb";
import { count, Spinner } from "../theme";

export function summaryOf({
  images = 0,
  corrected = 0,
}: Partial<ItemProgress> = {}): string {
  return images
    ? `${count(images, "page")}${corrected ? `, ${corrected.toLocaleString("en")} corrected` : ""}`
    : "No pages yet";
}

/** Whether a page is still to come, to be corrected or to be reviewed. That is then the next step. */
export function hasWorkLeft({
  images = 0,
  splitting = 0,
  awaitedFiles = 0,
  approved = 0,
  blank = 0,
}: Partial<ItemProgress> = {}): boolean {
  return approved + blank < images + splitting + awaitedFiles;
}

/** Only a `card` tells of the upload and the splitting. The item's own screen has more to say about it. */
export function ProgressBadges({
  progress,
  card,
}: {
  progress?: ItemProgress;
  card?: boolean;
}): ReactNode {
  const {
    images = 0,
    transcribing = 0,
    failed = 0,
    published = 0,
    splitting = 0,
    withheld = 0,
    awaitedFiles = 0,
  } = progress ?? {};
  return (
    <span className="badges">
      {card && awaitedFiles > 0 && (
        <span className="badge warning">
          <Upload aria-hidden />
          {count(awaitedFiles, "file")} to come
        </span>
      )}
      {card && splitting > 0 && (
        <span className="badge info">
          <Spinner />
          {count(splitting, "page")} to split
        </span>
      )}
      {transcribing > 0 && (
        <span className="badge info">
          <Spinner />
          Transcribing{images > 1 && ` ${transcribing}`}
        </span>
      )}
      {failed > 0 && (
        <span className="badge danger">
          <CircleAlert aria-hidden />
          {failed} failed
        </span>
      )}
      {card && withheld > 0 && (
        <span className="badge warning">
          <Lock aria-hidden />
          {withheld < images ? `${withheld} withheld` : "Withheld"}
        </span>
      )}
      {published > 0 && (
        <span className="badge success">
          <Globe aria-hidden />
          {published < images ? `${published} published` : "Published"}
        </span>
      )}
    </span>
  );
}
