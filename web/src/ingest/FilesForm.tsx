import { type ReactNode, useState } from "react";
import { type Member, useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { DialogForm } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { bytes, count, Notice } from "../theme";
import { type ContextChoice, ContextSelect } from "./ContextSelect";
import { DropZone } from "./DropZone";
import { FileList } from "./FileList";
import {
  type Chosen,
  loneDocument,
  MOST_PAGES,
  type Selection,
  select,
  suggestedName,
} from "./files";
import { ownerOf } from "./plan";
import { Upload } from "./Upload";
import { UploadDialog } from "./UploadDialog";

/** An item that new pages are appended to. */
export interface Existing {
  id: string;
  name: string;
}

export function startUpload(
  member: Member,
  pages: Chosen[],
  contextId: bigint,
  { id = "", name = suggestedName(pages) }: Partial<Existing> = {},
): void {
  const upload = Upload.start(
    { owner: ownerOf(member), name, contextId, itemId: id },
    pages.map(({ file }) => file),
  );
  showDialog(<UploadDialog upload={upload} />);
}

/** One file needs no order to be checked, so it starts at once. */
export function isLone({ pages, skipped }: Selection): boolean {
  return pages.length === 1 && !skipped.length;
}

interface FilesFormProps extends ContextChoice {
  item?: Existing;
  dropped?: Selection;
  onDocument: (file: File) => void;
}

export function FilesForm({
  item,
  dropped,
  onDocument,
  ...context
}: FilesFormProps): ReactNode {
  const member = useMember();
  const [selection, setSelection] = useState(dropped);
  const { pages = [], skipped = [] } = selection ?? {};

  async function choose(chosen: Chosen[]): Promise<void> {
    // A document makes an item, and cannot be appended to one.
    const [document, next] = [
      item ? undefined : await loneDocument(chosen),
      select(chosen),
    ];
    if (document) onDocument(document);
    else if (isLone(next))
      startUpload(member, next.pages, context.contextId, item);
    else setSelection(next);
  }

  const leftOut = skipped.length > 0 && (
    <details open={!pages.length}>
      <summary>{count(skipped.length, "file")} left out</summary>
      <FileList
        label="Files left out"
        files={skipped.map(({ path, reason }) => ({
          name: path,
          detail: reason,
        }))}
      />
    </details>
  );
  if (!pages.length || pages.length > MOST_PAGES) {
    return (
      <div className="form">
        <ContextSelect {...context} />
        <DropZone
          prompt="Drop scans or a folder here"
          hint="JPEG, PNG, TIFF, JPEG 2000, WebP, GIF or HEIC"
          onChosen={choose}
        />
        {selection && (
          <Notice tone="danger">
            {pages.length
              ? `An item holds at most ${count(MOST_PAGES, "page")}. Choose fewer files.`
              : "There is no image to upload."}
          </Notice>
        )}
        {leftOut}
      </div>
    );
  }
  const folder = pages.every(({ path }) =>
    path.startsWith(`${suggestedName(pages)}/`),
  )
    ? suggestedName(pages).length + 1
    : 0;
  return (
    <DialogForm
      verb={`Upload ${count(pages.length, "page")}`}
      submit={async (fields) => item ?? { name: fields.text("name") }}
      onDone={(destination) =>
        startUpload(member, pages, context.contextId, destination)
      }
    >
      {!item && (
        <Input
          label="Name"
          name="name"
          defaultValue={suggestedName(pages)}
          maxLength={255}
          autoFocus
          required
        />
      )}
      <ContextSelect {...context} />
      <div className="field">
        <span className="label">Pages, in order</span>
        <FileList
          label="Pages, in order"
          numbered
          files={pages.map(({ path, file }) => ({
            name: path.slice(folder),
            detail: bytes(file.size),
          }))}
        />
      </div>
      {leftOut}
    </DialogForm>
  );
}
