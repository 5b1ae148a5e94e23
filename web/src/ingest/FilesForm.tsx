import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { DialogForm } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Failure } from "../forms/Loaded";
import { bytes, Check, count, Notice } from "../theme";
import { DropZone } from "./DropZone";
import { FileList } from "./FileList";
import type { Chosen } from "./files";
import { type HowToReadChoice, HowToReadFields } from "./HowToReadFields";
import { contextFor } from "./languages";
import { type Place, type Planned, planOf } from "./plan";
import { isLone, select, type Selection } from "./selection";
import { startUpload } from "./UploadDialog";

function LeftOut({
  skipped,
  open,
}: Pick<Selection, "skipped"> & { open?: boolean }): ReactNode {
  return (
    skipped.length > 0 && (
      <details open={open}>
        <summary>{count(skipped.length, "file")} left out</summary>
        <FileList
          label="Files left out"
          files={skipped.map(({ path, reason }) => ({
            name: path,
            detail: reason,
          }))}
        />
      </details>
    )
  );
}

function contentsOf({ pages, document }: Planned): string {
  if (document) return `a document of ${bytes(document.size)}`;
  const withText = pages.filter(({ ocr }) => ocr).length;
  return `${count(pages.length, "page")}${withText ? `, ${withText.toLocaleString("en")} with text` : ""}`;
}

function Preview({ plan }: { plan: Planned[] }): ReactNode {
  const pages = (plan.length === 1 && plan[0]?.pages) || [];
  const label = pages.length ? "Pages, in order" : "New items";
  const folder = /^.*\//.exec(pages[0]?.path ?? "")?.[0] ?? "";
  const shared = pages.every(({ path }) => path.startsWith(folder))
    ? folder.length
    : 0;
  const files = pages.length
    ? pages.map(({ path, file, ocr, label }) => ({
        name: path.slice(shared) + (label ? ` (${label})` : ""),
        detail: ocr ? `with ${ocr.name}` : bytes(file.size),
      }))
    : plan.map((item) => ({
        name: [item.collection, item.name].filter(Boolean).join("/"),
        detail: contentsOf(item),
      }));
  return (
    <div className="field">
      <span className="label">{label}</span>
      <FileList label={label} numbered={pages.length > 0} files={files} />
    </div>
  );
}

function verbOf(plan: Planned[]): string {
  if (plan.length > 1) return `Upload ${count(plan.length, "item")}`;
  return plan[0]?.document
    ? "Upload"
    : `Upload ${count(plan[0]?.pages.length ?? 0, "page")}`;
}

interface FilesFormProps extends HowToReadChoice {
  place: Place;
  dropped?: Selection;
}

function Review({
  selection,
  place,
  ...choice
}: FilesFormProps & { selection: Selection }): ReactNode {
  const [asOne, setAsOne] = useState(false);
  const plan = planOf(selection, place, asOne);
  const only = plan.length === 1 && !place.item ? plan[0] : undefined;
  const hasFolders = planOf({ ...selection, documents: [] }, place).length > 1;
  const hasText =
    selection.documents.length > 0 || selection.pages.some(({ ocr }) => ocr);
  return (
    <DialogForm
      verb={verbOf(plan)}
      cancellable
      submit={async (fields) => ({
        items: only ? [{ ...only, name: fields.text("name") }] : plan,
        contextId: await contextFor(choice.how, place.collection),
        ignoreExistingOcr: hasText && !fields.checked("keepText"),
      })}
      onDone={({ items, ...options }) => startUpload(items, options)}
    >
      {only && (
        <Input
          key={only.name}
          label="Name"
          name="name"
          dir="auto"
          defaultValue={only.name}
          maxLength={255}
          autoFocus
          required
        />
      )}
      {!only?.document && <Preview plan={plan} />}
      {selection.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <LeftOut skipped={selection.skipped} />
      {hasFolders && (
        <Check
          label="Make one item of all the scans"
          checked={asOne}
          onChange={(event) => setAsOne(event.target.checked)}
        />
      )}
      {hasText && (
        <Check
          label="Keep the files’ own text"
          hint="PAGE, ALTO and hOCR files, or a PDF’s text layer. A model reads only the pages that have none."
          name="keepText"
          defaultChecked
        />
      )}
      <HowToReadFields {...choice} />
    </DialogForm>
  );
}

export function FilesForm({ dropped, ...form }: FilesFormProps): ReactNode {
  const { place, how } = form;
  const [selection, setSelection] = useState(dropped);
  const choose = useMutation({
    async mutationFn(chosen: Chosen[]) {
      const next = await select(chosen, { forItem: !!place.item });
      return {
        next,
        contextId: isLone(next) ? await contextFor(how, place.collection) : 0n,
      };
    },
  });
  if (selection?.pages.length || selection?.documents.length)
    return <Review selection={selection} {...form} />;
  return (
    <div className="form">
      <HowToReadFields {...form} />
      <DropZone
        prompt={
          place.item
            ? "Drop scans or a folder here"
            : "Drop scans, documents or folders here"
        }
        hint={`Images, with any PAGE, ALTO, hOCR or METS files${place.item ? "" : "; or a PDF, ZIP or TIFF of up to 2 GiB"}`}
        onChosen={(chosen) =>
          choose.mutate(chosen, {
            onSuccess: ({ next, contextId }) =>
              isLone(next)
                ? startUpload(planOf(next, place), { contextId })
                : setSelection(next),
          })
        }
      />
      <Failure error={choose.error} />
      {selection && <Notice tone="danger">There is no scan to upload.</Notice>}
      <LeftOut skipped={selection?.skipped ?? []} open />
    </div>
  );
}
