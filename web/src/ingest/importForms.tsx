/** The ways in that take one request. */
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { api, SLOW_CALL } from "../api/clients";
import { editorLink, itemLink } from "../api/links";
import { inPlainWords } from "../api/wording";
import type { Fields } from "../forms/action";
import { closeDialog, showDialog } from "../forms/dialogs";
import { DialogForm } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Check, count, Dialog } from "../theme";
import { type ContextChoice, ContextSelect } from "./ContextSelect";
import { bytesOf, digestOf, keyOf } from "./digest";
import { MOST_IMAGE_BYTES } from "./files";
import { ocrText } from "./ocrText";

interface Imported {
  link: string;
  warnings: string[];
}

const MOST_OCR_BYTES = 10 * 2 ** 20;

function Warnings({ link, warnings }: Imported): ReactNode {
  return (
    <Dialog
      title={`Imported, with ${count(warnings.length, "warning")}`}
      onClose={closeDialog}
      actions={
        <Link className="button primary" href={link}>
          Open
        </Link>
      }
    >
      <ul className="warnings" aria-label="Warnings" tabIndex={0}>
        {warnings.map((warning, at) => (
          <li key={at}>{inPlainWords(warning)}</li>
        ))}
      </ul>
    </Dialog>
  );
}

function ImportForm({
  submit,
  children,
}: {
  submit: (fields: Fields) => Promise<Imported>;
  children: ReactNode;
}): ReactNode {
  const [, navigate] = useLocation();
  const onDone = (imported: Imported): void =>
    imported.warnings.length
      ? showDialog(<Warnings {...imported} />)
      : navigate(imported.link);
  return (
    <DialogForm verb="Import" submit={submit} onDone={onDone}>
      {children}
    </DialogForm>
  );
}

export function ImageUrlForm(context: ContextChoice): ReactNode {
  async function submit(fields: Fields): Promise<Imported> {
    const request = {
      imageUrl: fields.text("url"),
      contextId: context.contextId,
    };
    const { itemId, itemImageId, transcriptionJobId } =
      await api.processing.processImageURL(
        { ...request, idempotencyKey: await keyOf(request) },
        SLOW_CALL,
      );
    return {
      link: editorLink({ itemImageId, itemId, jobId: transcriptionJobId }),
      warnings: [],
    };
  }
  return (
    <ImportForm submit={submit}>
      <Input
        label="Image URL"
        hint="The public address of one image."
        name="url"
        type="url"
        placeholder="https://"
        maxLength={2048}
        required
      />
      <ContextSelect {...context} />
    </ImportForm>
  );
}

export function ManifestForm(context: ContextChoice): ReactNode {
  async function submit(fields: Fields): Promise<Imported> {
    const options = {
      ignoreExistingOcr: fields.checked("ignoreOcr"),
      skipUnusableCanvases: fields.checked("skipUnusable"),
    };
    const request = {
      manifestUrl: fields.text("url"),
      name: fields.text("name"),
      contextId: context.contextId,
      ...options,
    };
    const { item, warnings } = await api.items.importManifest(
      { ...request, idempotencyKey: await keyOf(request) },
      SLOW_CALL,
    );
    return { link: itemLink(item?.id ?? ""), warnings };
  }
  return (
    <ImportForm submit={submit}>
      <Input
        label="Manifest URL"
        hint="IIIF Presentation 2 or 3. The images stay where they are."
        name="url"
        type="url"
        placeholder="https://"
        maxLength={2048}
        required
      />
      <Input
        label="Name"
        name="name"
        placeholder="The manifest’s own label"
        maxLength={255}
      />
      <ContextSelect {...context} />
      <Check
        label="Ignore existing OCR"
        hint="Transcribe every page, even if the manifest links to its text."
        name="ignoreOcr"
      />
      <Check
        label="Skip unusable pages"
        hint="Import the rest, and list what was left out."
        name="skipUnusable"
      />
    </ImportForm>
  );
}

async function importOcr(fields: Fields): Promise<Imported> {
  const [ocr, image, imageUrl] = [
    fields.file("ocr"),
    fields.file("image"),
    fields.text("url"),
  ];
  if (!ocr || ocr.size > MOST_OCR_BYTES)
    throw new Error("Choose an OCR file of at most 10 MiB.");
  if (!image === !imageUrl)
    throw new Error("Give the image either as a file or as a URL.");
  if (image && image.size > MOST_IMAGE_BYTES)
    throw new Error("The image is larger than 100 MiB.");
  const request = {
    hocr: ocrText(await bytesOf(ocr)),
    imageUrl,
    filename: image?.name,
  };
  const idempotencyKey = await keyOf({
    ...request,
    image: image && (await digestOf(image)),
  });
  const { itemId, itemImageId, warnings } = await api.processing.processHOCR(
    { ...request, imageData: image && (await bytesOf(image)), idempotencyKey },
    SLOW_CALL,
  );
  return { link: editorLink({ itemImageId, itemId }), warnings };
}

export function OcrForm(): ReactNode {
  return (
    <ImportForm submit={importOcr}>
      <Input
        label="OCR file"
        hint="hOCR, ALTO or PAGE, for one page. No model is run."
        name="ocr"
        type="file"
        required
      />
      <Input label="Image file" name="image" type="file" />
      <Input
        label="Or the image’s URL"
        name="url"
        type="url"
        placeholder="https://"
        maxLength={2048}
      />
    </ImportForm>
  );
}
