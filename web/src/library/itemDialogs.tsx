import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { api, SLOW_CALL } from "../api/clients";
import { closeDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import type { Item, ItemSummary } from "../gen/scribe/v1/item_pb";
import { ItemAsOpened } from "../project/ItemAsOpened";
import { count, Notice } from "../theme";

export interface ItemProps {
  item: Item | ItemSummary;
}

export function RenameDialog({ item: { id } }: ItemProps): ReactNode {
  return (
    <ItemAsOpened itemId={id}>
      {(item) => (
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
      )}
    </ItemAsOpened>
  );
}

export function LabelFromFilesDialog({ item }: ItemProps): ReactNode {
  return (
    <FormDialog
      title="Label the pages from their files?"
      verb="Label"
      submit={() =>
        api.project.labelFromFileNames({ itemId: item.id }, SLOW_CALL)
      }
    >
      <p>
        Each page without a label gets the name of its file. Labels are public
        once their page is published.
      </p>
    </FormDialog>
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
      submit={() => api.trash.trashItem({ itemId: item.id }, SLOW_CALL)}
      onDone={onDone}
    >
      <p>
        <strong>
          <bdi>{item.name}</bdi>
        </strong>{" "}
        and its {count(item.progress?.images ?? 0, "page")} go to the trash,
        with their text and history. Settings has the trash, from which they can
        be restored.
      </p>
      {item.manifestUrl && (
        <Notice tone="warning">
          It is published. Its public addresses will stop working.
        </Notice>
      )}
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
