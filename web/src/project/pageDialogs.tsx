import type { ReactNode } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { mayHoldWork, pageName } from "../api/items";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input, Select, TextArea } from "../forms/Input";
import type { ItemImage } from "../gen/scribe/v1/item_pb";
import { MOST_IMAGE_BYTES } from "../ingest/kinds";
import { Check, Notice } from "../theme";

export interface PageProps {
  image: ItemImage;
}

export async function imageOf(
  fields: Fields,
): Promise<{ filename: string; imageData: Uint8Array }> {
  const { filename, content } = await fields.read("image", MOST_IMAGE_BYTES);
  return { filename, imageData: content };
}

export function MoveDialog({ image }: PageProps): ReactNode {
  async function submit(fields: Fields): Promise<unknown> {
    const others = (
      await api.items.getItem({ itemId: image.itemId })
    ).item?.images.filter(({ id }) => id !== image.id);
    return api.project.movePage({
      itemImageId: image.id,
      beforeImageId: others?.[Number(fields.text("place")) - 1]?.id,
    });
  }
  return (
    <FormDialog title="Move the page" verb="Move" submit={submit}>
      <Input
        label="New place"
        hint="1 is the first page. A number past the last one means the end."
        name="place"
        type="number"
        min={1}
        required
      />
    </FormDialog>
  );
}

export function RelabelDialog({ image: { id, label } }: PageProps): ReactNode {
  return (
    <FormDialog
      title="Label the page"
      verb="Save"
      submit={(fields) =>
        api.project.relabelPage({
          itemImageId: id,
          label: fields.text("label"),
        })
      }
    >
      <Input
        label="Label"
        hint="Such as 2 verso. Empty for the one that it came with."
        name="label"
        dir="auto"
        defaultValue={label}
        maxLength={255}
      />
    </FormDialog>
  );
}

export const TURNS = [
  { id: "1", label: "A quarter to the right" },
  { id: "2", label: "Upside down" },
  { id: "3", label: "A quarter to the left" },
];

/** The editor gives the `revision` that holds its draft. */
export function TurnDialog({
  image,
  revision = async () => image.revision,
  onDone,
}: PageProps & {
  revision?: () => Promise<bigint>;
  onDone?: () => void;
}): ReactNode {
  const submit = async (fields: Fields): Promise<unknown> =>
    api.project.turnPage(
      {
        itemImageId: image.id,
        expectedRevision: await revision(),
        quarterTurns: Number(fields.text("turn")),
        readAgain: fields.checked("readAgain"),
      },
      SLOW_CALL,
    );
  return (
    <FormDialog
      title="Turn the page"
      verb="Turn"
      submit={submit}
      onDone={onDone}
    >
      <Select
        label="Turn"
        hint="For everyone: in the editor, in exports and in public."
        name="turn"
        options={TURNS}
      />
      <Check
        label="Read it again"
        hint="A model replaces the text. The history keeps the old one."
        name="readAgain"
        defaultChecked={!mayHoldWork(image)}
      />
    </FormDialog>
  );
}

export function RemoveDialog({ image }: PageProps): ReactNode {
  return (
    <FormDialog
      title="Remove the page?"
      verb="Remove"
      danger
      submit={() =>
        api.project.removePage(
          { itemImageId: image.id, expectedRevision: image.revision },
          SLOW_CALL,
        )
      }
    >
      <p>
        <strong>
          <bdi>{pageName(image)}</bdi>
        </strong>{" "}
        goes to the trash, with its text and history. Settings has the trash,
        from which it can be restored.
      </p>
      {image.publishedRevision > 0n && (
        <Notice tone="warning">
          It is published. Its public addresses will stop working.
        </Notice>
      )}
    </FormDialog>
  );
}

interface WithholdProps {
  target: { itemId: string } | { itemImageId: bigint };
  /** The reason that stands, if one does. */
  reason?: string;
}

export function WithholdDialog({ target, reason }: WithholdProps): ReactNode {
  const noun = "itemId" in target ? "item" : "page";
  if (reason) {
    return (
      <FormDialog
        title="Lift the withholding?"
        verb="Lift"
        submit={() => api.project.liftWithholding(target)}
      >
        <p>
          The reason was: <bdi>{reason}</bdi>
        </p>
        <p>The {noun} stays private until someone publishes it.</p>
      </FormDialog>
    );
  }
  return (
    <FormDialog
      title={`Withhold the ${noun}`}
      verb="Withhold"
      danger
      submit={(fields) =>
        api.project.withhold(
          { ...target, reason: fields.text("reason") },
          SLOW_CALL,
        )
      }
    >
      <p>
        It is unpublished at once, and left out of publication and exports until
        that is lifted.
      </p>
      <TextArea
        label="Reason"
        hint="Only this workspace’s members see it."
        name="reason"
        maxLength={2000}
        required
      />
    </FormDialog>
  );
}
