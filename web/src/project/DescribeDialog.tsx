import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../api/clients";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import type { Item } from "../gen/scribe/v1/item_pb";
import { Button, IconButton } from "../theme";
import { ItemAsOpened } from "./ItemAsOpened";

function RecordForm({ item }: { item: Item }): ReactNode {
  const [rows, setRows] = useState(() =>
    (item.record?.fields ?? []).map(({ label, value }, key) => ({
      key,
      label,
      value,
    })),
  );

  function submit(fields: Fields): Promise<unknown> {
    const values = fields.all("value");
    const free = fields
      .all("label")
      .map((label, at) => ({ label, value: values[at] }))
      .filter(({ value }) => value);
    return api.project.describeItem({
      itemId: item.id,
      expectedVersion: item.descriptionVersion,
      title: fields.text("title"),
      collection: fields.text("collection"),
      externalReferenceId: fields.text("reference"),
      record: {
        identifier: fields.text("identifier"),
        rights: fields.text("rights"),
        language: fields.text("language"),
        fields: free,
      },
    });
  }
  return (
    <FormDialog title="Describe the item" verb="Save" submit={submit}>
      <Input
        label="Title"
        name="title"
        dir="auto"
        defaultValue={item.name}
        maxLength={255}
        required
      />
      <Input
        label="Collection"
        hint="Names joined by slashes, such as Box 1/Letters."
        name="collection"
        dir="auto"
        defaultValue={item.collection}
        maxLength={1024}
      />
      <div className="pair">
        <Input
          label="Identifier"
          name="identifier"
          defaultValue={item.record?.identifier}
          maxLength={512}
        />
        <Input
          label="Language"
          name="language"
          defaultValue={item.record?.language}
          maxLength={255}
        />
      </div>
      <Input
        label="Rights"
        hint="A Creative Commons or RightsStatements.org address, or a sentence."
        name="rights"
        defaultValue={item.record?.rights}
        maxLength={2000}
      />
      <Input
        label="External reference"
        hint="The item’s name in your repository. It is not published."
        name="reference"
        defaultValue={item.externalReferenceId}
        maxLength={512}
      />
      <fieldset>
        <legend>Fields</legend>
        {rows.map(({ key, label, value }) => (
          <div key={key} className="record-field">
            <input
              className="input"
              aria-label="Name of the field"
              name="label"
              dir="auto"
              defaultValue={label}
              maxLength={255}
              required
            />
            <textarea
              className="input"
              aria-label="Value of the field"
              name="value"
              dir="auto"
              rows={1}
              defaultValue={value}
              maxLength={10_000}
            />
            <IconButton
              icon={X}
              label="Remove the field"
              onClick={() => setRows(rows.filter((row) => row.key !== key))}
            />
          </div>
        ))}
        <Button
          icon={Plus}
          onClick={() =>
            setRows([
              ...rows,
              { key: (rows.at(-1)?.key ?? 0) + 1, label: "", value: "" },
            ])
          }
        >
          Add a field
        </Button>
      </fieldset>
    </FormDialog>
  );
}

/** The form starts from the record as it is now, since saving replaces all of it. */
export function DescribeDialog({
  item: { id },
}: {
  item: { id: string };
}): ReactNode {
  return (
    <ItemAsOpened itemId={id}>
      {(item) => <RecordForm item={item} />}
    </ItemAsOpened>
  );
}
