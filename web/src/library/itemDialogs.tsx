import { Code } from "@connectrpc/connect";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { api, SLOW_CALL } from "../api/clients";
import { hasCode } from "../api/errors";
import { useItemAsOpened } from "../api/itemAsOpened";
import { closeDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import type { Item, ItemSummary } from "../gen/scribe/v1/item_pb";
import { Check, count, Notice } from "../theme";

export interface ItemProps {
  item: Item | ItemSummary;
}

export function RenameDialog({ item: { id } }: ItemProps): ReactNode {
  const item = useItemAsOpened(id);
  return (
    item && (
      <FormDialog
        title="Rename the item"
        verb="Rename"
        submit={(fields) =>
          api.items.renameItem({
            itemId: item.id,
            name: fields.text("name"),
            expectedVersion: item.descriptionVersion,
          })
        }
      >
        <Input
          label="Name"
          name="name"
          dir="auto"
          defaultValue={item.name}
          maxLength={255}
          onFocus={(event) => event.target.select()}
          required
        />
      </FormDialog>
    )
  );
}

export function DeleteDialog({ item }: ItemProps): ReactNode {
  const [path, navigate] = useLocation();
  const onDone = (): void =>
    path === "/" ? closeDialog() : navigate("/", { replace: true });
  return (
    <FormDialog
      title="Delete the item?"
      verb="Delete"
      danger
      submit={() => api.items.deleteItem({ itemId: item.id }, SLOW_CALL)}
      onDone={onDone}
    >
      <p>
        <strong>
          <bdi>{item.name}</bdi>
        </strong>{" "}
        and its {count(item.progress?.images ?? 0, "page")} go for good, with
        their text and history.
      </p>
      {item.manifestUrl && (
        <Notice tone="warning">
          It is published. Its public addresses will stop working.
        </Notice>
      )}
    </FormDialog>
  );
}

function StillSplitting({ item }: ItemProps): ReactNode {
  const { splitting = 0 } = item.progress ?? {};
  return (
    splitting > 0 && (
      <Notice tone="warning">
        The document is still being split, so {count(splitting, "page")} will be
        missing.
      </Notice>
    )
  );
}

export function PublishDialog({ item: { id } }: ItemProps): ReactNode {
  const item = useItemAsOpened(id);
  return item && <PublishForm item={item} />;
}

function PublishForm({ item }: { item: Item }): ReactNode {
  const { images = 0, transcribing = 0, withheld = 0 } = item.progress ?? {};
  const [approvedOnly, setApprovedOnly] = useState(false);
  async function submit(): Promise<void> {
    const expectedRevisions = item.images.map(({ id, revision }) => ({
      itemImageId: id,
      revision,
    }));
    try {
      await api.items.publishItem(
        { itemId: item.id, approvedOnly, expectedRevisions },
        SLOW_CALL,
      );
    } catch (error) {
      if (!hasCode(error, Code.Aborted)) throw error;
      throw new Error(
        "A page has changed since this was opened, so nothing was published. Look at the item again, and then publish it.",
      );
    }
  }
  const verb = approvedOnly
    ? "Publish the approved pages"
    : `Publish ${count(images - withheld, "page")}`;
  return (
    <FormDialog title="Publish the item?" verb={verb} submit={submit}>
      <p>
        Anyone will be able to read the scans and the text as they are saved
        now. Later corrections stay private until you publish again.
      </p>
      <Check
        label="Only approved and blank pages"
        checked={approvedOnly}
        onChange={(event) => setApprovedOnly(event.target.checked)}
      />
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
      <StillSplitting item={item} />
    </FormDialog>
  );
}

export function UnpublishDialog({ item }: ItemProps): ReactNode {
  return (
    <FormDialog
      title="Unpublish the item?"
      verb="Unpublish"
      danger
      submit={() => api.items.unpublishItem({ itemId: item.id }, SLOW_CALL)}
    >
      <p>
        Its manifest, text and scans will no longer be public. Nothing is
        deleted.
      </p>
    </FormDialog>
  );
}
