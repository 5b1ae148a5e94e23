import { wasReturned } from "../../api/items";
import { showDialog } from "../../forms/dialogs";
import { FormDialog } from "../../forms/FormDialog";
import { PageState } from "../../gen/scribe/v1/item_pb";
import { publish } from "../session/operations";
import type { Session } from "../session/Session";

/** Publishes at once, unless a reviewer has returned the page and nobody has approved it since. */
export function askToPublish(session: Session): void {
  const { review, page } = session;
  if (
    !review ||
    !wasReturned(review.image) ||
    review.stateAt(page.draft.base.revision) === PageState.APPROVED
  )
    return void publish(session);
  const note = review.image.review?.note;
  showDialog(
    <FormDialog
      title="Publish a returned page?"
      verb="Publish it anyway"
      danger
      submit={() => publish(session)}
    >
      <p>A reviewer returned this page, and it has not been approved since.</p>
      {note && (
        <p>
          Their note: <bdi>{note}</bdi>
        </p>
      )}
    </FormDialog>,
  );
}
