import { Code } from "@connectrpc/connect";
import { type ReactNode, useState } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { hasCode } from "../api/errors";
import { wasReturned } from "../api/items";
import { FormDialog } from "../forms/FormDialog";
import { type Item, type ItemImage, PageState } from "../gen/scribe/v1/item_pb";
import { ItemAsOpened } from "../project/ItemAsOpened";
import { PublicPreview } from "../project/PublicPreview";
import { itemScope } from "../project/scope";
import { Check, count, Notice } from "../theme";
import type { ItemProps } from "./itemDialogs";

function isDone({ state }: ItemImage): boolean {
  return state === PageState.APPROVED || state === PageState.BLANK;
}

/** Publishes exactly these revisions, or nothing. */
async function publish(itemId: string, pages: ItemImage[]): Promise<void> {
  // To the server an empty list means every page.
  if (!pages.length) throw new Error("That leaves no page to publish.");
  const expectedRevisions = pages.map(({ id, revision }) => ({
    itemImageId: id,
    revision,
  }));
  try {
    await api.items.publishItem({ itemId, expectedRevisions }, SLOW_CALL);
  } catch (error) {
    if (!hasCode(error, Code.Aborted)) throw error;
    throw new Error(
      "A page has changed since this was opened, so nothing was published. Look at the item again, and then publish it.",
    );
  }
}

function PublishForm({ item }: { item: Item }): ReactNode {
  const { splitting = 0, transcribing = 0, withheld = 0 } = item.progress ?? {};
  const [approvedOnly, setApprovedOnly] = useState(false);
  const [withReturned, setWithReturned] = useState(false);
  const offered = item.images.filter(
    (page) =>
      !page.withheld && !item.withheld && (!approvedOnly || isDone(page)),
  );
  const unreturned = offered.filter(
    (page) => isDone(page) || !wasReturned(page),
  );
  const returned = offered.length - unreturned.length;
  const pages = withReturned ? offered : unreturned;
  return (
    <FormDialog
      title="Publish the item?"
      verb={`Publish ${count(pages.length, "page")}`}
      submit={() => publish(item.id, pages)}
    >
      <p>
        Anyone will be able to read the scans and the text as they are saved
        now. Later corrections stay private until you publish again.
      </p>
      <PublicPreview scope={itemScope(item)} />
      <Check
        label="Only approved and blank pages"
        checked={approvedOnly}
        onChange={(event) => setApprovedOnly(event.target.checked)}
      />
      {returned > 0 && (
        <Check
          label={`Also ${count(returned, "page")} that a reviewer returned`}
          hint="Otherwise the public keeps what it had of such a page."
          checked={withReturned}
          onChange={(event) => setWithReturned(event.target.checked)}
        />
      )}
      {withheld > 0 && (
        <Notice tone="info">
          {count(withheld, "withheld page")} will stay private.
        </Notice>
      )}
      {transcribing > 0 && (
        <Notice tone="warning">
          A model is still reading {count(transcribing, "page")}. That text will
          be missing.
        </Notice>
      )}
      {splitting > 0 && (
        <Notice tone="warning">
          The document is still being split, so {count(splitting, "page")} will
          be missing.
        </Notice>
      )}
    </FormDialog>
  );
}

export function PublishDialog({ item: { id } }: ItemProps): ReactNode {
  return (
    <ItemAsOpened itemId={id}>
      {(item) => <PublishForm item={item} />}
    </ItemAsOpened>
  );
}
