/** The ways in that begin with an address, or with an OCR file. */
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { api, SLOW_CALL } from "../api/clients";
import { editorLink, itemLink } from "../api/links";
import type { Fields } from "../forms/action";
import { closeDialog, showDialog } from "../forms/dialogs";
import { DialogForm, FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Warnings } from "../forms/Warnings";
import type { ItemSummary } from "../gen/scribe/v1/item_pb";
import { Check, count, Dialog, formatDate } from "../theme";
import { bytesOf, keyOf } from "./digest";
import { listItems } from "./earlier";
import { type HowToReadChoice, HowToReadFields } from "./HowToReadFields";
import { MOST_IMAGE_BYTES, MOST_OCR_BYTES } from "./kinds";
import { contextFor } from "./languages";
import { ocrText } from "./ocrText";
import { type Place, planOf } from "./plan";
import { startUpload } from "./UploadDialog";

interface Imported {
  link: string;
  warnings: string[];
}

/** What happens next, given the way to another screen. */
type NextStep = (navigate: (link: string) => void) => void;

interface ImportProps extends HowToReadChoice {
  place: Place;
}

function ImportWarnings({ link, warnings }: Imported): ReactNode {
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
      <Warnings warnings={warnings} />
    </Dialog>
  );
}

function Repeated({
  earlier,
  again,
}: {
  earlier: ItemSummary[];
  again: () => Promise<NextStep>;
}): ReactNode {
  const [, navigate] = useLocation();
  return (
    <FormDialog
      title="Import it again?"
      verb="Import a second copy"
      submit={again}
      onDone={(next) => next(navigate)}
    >
      <p>This address has been imported before, and nothing new was added.</p>
      <ul className="warnings" aria-label="Earlier imports">
        {earlier.map(({ id, name, collection, createdAt }) => (
          <li key={id}>
            <Link dir="auto" href={itemLink(id)}>
              {name}
            </Link>
            {collection && (
              <>
                {" "}
                in <bdi>{collection}</bdi>
              </>
            )}
            , {formatDate(createdAt)}
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}

/** Asks first if the address has made an item before. The key counts those, so a lost answer makes no copy and a wish for one does. */
async function importOnce<Request extends object>(
  sourceUrl: string,
  request: Request,
  send: (request: Request & { idempotencyKey: string }) => Promise<Imported>,
): Promise<NextStep> {
  const earlier = await listItems({ sourceUrl });
  async function run(): Promise<NextStep> {
    const idempotencyKey = await keyOf({
      request,
      earlier: earlier.map(({ id }) => id),
    });
    const imported = await send({ ...request, idempotencyKey });
    return (navigate) =>
      imported.warnings.length
        ? showDialog(<ImportWarnings {...imported} />)
        : navigate(imported.link);
  }
  return earlier.length
    ? () => showDialog(<Repeated earlier={earlier} again={run} />)
    : run();
}

function ImportForm({
  submit,
  children,
}: {
  submit: (fields: Fields) => Promise<NextStep>;
  children: ReactNode;
}): ReactNode {
  const [, navigate] = useLocation();
  return (
    <DialogForm verb="Import" submit={submit} onDone={(next) => next(navigate)}>
      {children}
    </DialogForm>
  );
}

export function ImageUrlForm({
  place: { collection },
  ...choice
}: ImportProps): ReactNode {
  async function submit(fields: Fields): Promise<NextStep> {
    const imageUrl = fields.text("url");
    const contextId = await contextFor(choice.how, collection);
    return importOnce(
      imageUrl,
      { imageUrl, contextId, collection },
      async (request) => {
        const {
          itemId,
          itemImageId,
          transcriptionJobId: jobId,
        } = await api.processing.processImageURL(request, SLOW_CALL);
        return {
          link: editorLink({ itemImageId, itemId, jobId }),
          warnings: [],
        };
      },
    );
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
      <HowToReadFields {...choice} />
    </ImportForm>
  );
}

export function ManifestForm({
  place: { collection },
  ...choice
}: ImportProps): ReactNode {
  async function submit(fields: Fields): Promise<NextStep> {
    const wanted = {
      manifestUrl: fields.text("url"),
      name: fields.text("name"),
      collection,
      contextId: await contextFor(choice.how, collection),
      ignoreExistingOcr: fields.checked("ignoreOcr"),
      skipUnusableCanvases: fields.checked("skipUnusable"),
    };
    return importOnce(wanted.manifestUrl, wanted, async (request) => {
      const { item, warnings } = await api.items.importManifest(
        request,
        SLOW_CALL,
      );
      return { link: itemLink(item?.id ?? ""), warnings };
    });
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
      <HowToReadFields {...choice} />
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

export function OcrForm({ place }: ImportProps): ReactNode {
  async function submit(fields: Fields): Promise<NextStep> {
    const [ocr, file, imageUrl] = [
      fields.file("ocr"),
      fields.file("image"),
      fields.text("url"),
    ];
    if (!ocr || ocr.size > MOST_OCR_BYTES)
      throw new Error("Choose an OCR file of at most 10 MiB.");
    if (!file === !imageUrl)
      throw new Error("Give the image either as a file or as a URL.");
    if (file && file.size > MOST_IMAGE_BYTES)
      throw new Error("The image is larger than 100 MiB.");
    if (file) {
      const selection = {
        pages: [{ file, folder: "", path: file.name, ocr }],
        documents: [],
      };
      return () => startUpload(planOf(selection, place), { contextId: 0n });
    }
    const hocr = ocrText(await bytesOf(ocr));
    return importOnce(
      imageUrl,
      { hocr, imageUrl, collection: place.collection },
      async (request) => {
        const { itemId, itemImageId, warnings } =
          await api.processing.processHOCR(request, SLOW_CALL);
        return { link: editorLink({ itemImageId, itemId }), warnings };
      },
    );
  }
  return (
    <ImportForm submit={submit}>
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
