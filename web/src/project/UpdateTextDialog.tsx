import { Code } from "@connectrpc/connect";
import { type ReactNode, useState } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { hasCode } from "../api/errors";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { report } from "../forms/report";
import { Warnings } from "../forms/Warnings";
import type { ItemImage } from "../gen/scribe/v1/item_pb";
import type { UpdatePageTextResponse } from "../gen/scribe/v1/project_pb";
import { MOST_OCR_BYTES } from "../ingest/kinds";
import { Check } from "../theme";

function tell({ changed, warnings }: UpdatePageTextResponse): void {
  report(
    changed ? "The text is updated" : "Nothing has changed",
    <>
      <p>
        {changed
          ? "The page has the file’s text. Its history keeps the old one."
          : "The file says nothing new."}
      </p>
      <Warnings warnings={warnings} />
    </>,
  );
}

export function UpdateTextDialog({ image }: { image: ItemImage }): ReactNode {
  const [isWorkedOn, setWorkedOn] = useState(false);
  async function submit(fields: Fields): Promise<UpdatePageTextResponse> {
    const request = {
      itemImageId: image.id,
      expectedRevision: image.revision,
      ocr: (await fields.read("ocr", MOST_OCR_BYTES)).content,
      replaceEdits: fields.checked("replaceEdits"),
    };
    try {
      return await api.project.updatePageText(request, SLOW_CALL);
    } catch (error) {
      setWorkedOn(isWorkedOn || hasCode(error, Code.FailedPrecondition));
      throw error;
    }
  }
  return (
    <FormDialog
      title="Update the text from a file"
      verb="Update"
      submit={submit}
      onDone={tell}
    >
      <Input
        label="File"
        hint="PAGE, ALTO or hOCR of this page, such as a new export from Transkribus or eScriptorium."
        name="ocr"
        type="file"
        required
      />
      {isWorkedOn && (
        <Check
          label="Replace what people have written"
          hint="The history keeps their text."
          name="replaceEdits"
        />
      )}
    </FormDialog>
  );
}
