import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ItemImage } from "../../gen/scribe/v1/item_pb";
import { Withheld } from "../../project/states";
import { useStore } from "../../state/Store";
import { Button, IconButton, Notice } from "../../theme";
import type { ReviewWatch } from "../session/ReviewWatch";

function Dismissable({ children }: { children: ReactNode }): ReactNode {
  const [dismissed, setDismissed] = useState(false);
  return (
    !dismissed && (
      <Notice
        tone="warning"
        actions={
          <IconButton
            icon={X}
            label="Dismiss"
            onClick={() => setDismissed(true)}
          />
        }
      >
        {children}
      </Notice>
    )
  );
}

/** `shown` is the image as it was when the scan was loaded. */
export function ReviewNotices({
  review,
  shown,
}: {
  review: ReviewWatch;
  shown: ItemImage;
}): ReactNode {
  const { image, withheld, openBy } = useStore(review, (state) => state);
  const note = image.review?.note;
  return (
    <>
      {(image.quarterTurns !== shown.quarterTurns ||
        image.sha256 !== shown.sha256) && (
        <Notice
          tone="warning"
          actions={<Button onClick={() => location.reload()}>Reload</Button>}
        >
          This page has been turned or given a new image. Your changes are kept.
        </Notice>
      )}
      {note && (
        <Dismissable key={note}>
          Returned: <bdi>{note}</bdi>
        </Dismissable>
      )}
      {withheld && (
        <Dismissable>
          <Withheld by={withheld} />
        </Dismissable>
      )}
      {openBy && (
        <Dismissable>
          <bdi>{openBy}</bdi> has this page open too.
        </Dismissable>
      )}
    </>
  );
}
