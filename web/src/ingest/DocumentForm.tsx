import { FileText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { showDialog } from "../forms/dialogs";
import { DialogForm } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Button, bytes, Check, Notice } from "../theme";
import { type ContextChoice, ContextSelect } from "./ContextSelect";
import { DocumentDialog } from "./DocumentDialog";
import { DocumentUpload } from "./DocumentUpload";
import { DropZone } from "./DropZone";
import {
  type Chosen,
  fromInput,
  MOST_DOCUMENT_BYTES,
  suggestedName,
} from "./files";

export interface DocumentChoice {
  document?: File;
  onDocument: (file: File | undefined) => void;
}

function faultOf({ size }: File): string | undefined {
  if (!size) return "The file is empty.";
  return size > MOST_DOCUMENT_BYTES
    ? "The file is larger than 2 GiB. Split it, and add each part."
    : undefined;
}

export function DocumentForm({
  document,
  onDocument,
  ...context
}: DocumentChoice & ContextChoice): ReactNode {
  const [several, setSeveral] = useState(false);

  function choose(chosen: Chosen[]): void {
    setSeveral(chosen.length > 1);
    onDocument(chosen.length === 1 ? chosen[0]?.file : undefined);
  }

  const fault = several
    ? "Each document becomes an item. Add one at a time."
    : document && faultOf(document);
  if (!document || fault) {
    return (
      <div className="form">
        <ContextSelect {...context} />
        <DropZone
          single
          prompt="Drop a document here"
          hint="A PDF, a ZIP of scans, a TIFF of several pages or a very large image, up to 2 GiB"
          onChosen={choose}
        />
        {fault && <Notice tone="danger">{fault}</Notice>}
      </div>
    );
  }
  return (
    <DialogForm
      verb="Upload"
      submit={async (fields) => ({
        name: fields.text("name"),
        contextId: context.contextId,
        ignoreExistingOcr: !fields.checked("keepText"),
      })}
      onDone={(options) =>
        showDialog(
          <DocumentDialog upload={DocumentUpload.start(document, options)} />,
        )
      }
    >
      <div className="chosen-file">
        <FileText aria-hidden />
        <bdi className="truncate">{document.name}</bdi>
        <span className="muted">{bytes(document.size)}</span>
        <Button variant="quiet" onClick={() => onDocument(undefined)}>
          Change
        </Button>
      </div>
      <Input
        label="Name"
        name="name"
        dir="auto"
        defaultValue={suggestedName(fromInput([document]))}
        maxLength={255}
        autoFocus
        required
      />
      <ContextSelect {...context} />
      <Check
        label="Keep the document’s own text"
        hint="A PDF’s text layer, or the OCR files in a ZIP. A model reads only the pages that have none."
        name="keepText"
        defaultChecked
      />
    </DialogForm>
  );
}
