import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Withheld } from "../../project/states";
import { useStore } from "../../state/Store";
import { IconButton, Notice } from "../../theme";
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

export function ReviewNotices({ review }: { review: ReviewWatch }): ReactNode {
  const {
    inItem: { image, itemWithheld },
    openBy,
  } = useStore(review, (state) => state);
  const withheld = image.withheld ?? itemWithheld;
  const note = image.review?.note;
  return (
    <>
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
