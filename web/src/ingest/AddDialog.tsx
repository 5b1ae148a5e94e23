import { type ReactNode, useState } from "react";
import { closeDialog } from "../forms/dialogs";
import { Dialog } from "../theme";
import { DocumentForm } from "./DocumentForm";
import type { Selection } from "./files";
import { type Existing, FilesForm } from "./FilesForm";
import { ImageUrlForm, ManifestForm, OcrForm } from "./importForms";
import "./ingest.css";

const WAYS = {
  Files: FilesForm,
  Document: DocumentForm,
  "Image URL": ImageUrlForm,
  "IIIF manifest": ManifestForm,
  "Existing OCR": OcrForm,
};
type Way = keyof typeof WAYS;

interface AddDialogProps {
  item?: Existing;
  dropped?: Selection;
  droppedDocument?: File;
}

/** Makes an item in any of the ways, or appends files to `item`. */
export function AddDialog({
  item,
  dropped,
  droppedDocument,
}: AddDialogProps): ReactNode {
  const [way, setWay] = useState<Way>(droppedDocument ? "Document" : "Files");
  const [document, setDocument] = useState(droppedDocument);
  const [contextId, setContextId] = useState(0n);
  const Form = WAYS[way];

  function onDocument(file: File | undefined): void {
    setDocument(file);
    setWay("Document");
  }

  return (
    <Dialog title={item ? "Add pages" : "Add an item"} onClose={closeDialog}>
      {!item && (
        <div className="ways" role="radiogroup" aria-label="Source">
          {(Object.keys(WAYS) as Way[]).map((name) => (
            <label key={name}>
              <input
                type="radio"
                name="way"
                checked={name === way}
                onChange={() => setWay(name)}
              />
              {name}
            </label>
          ))}
        </div>
      )}
      <Form
        item={item}
        dropped={dropped}
        document={document}
        onDocument={onDocument}
        contextId={contextId}
        onContext={setContextId}
      />
    </Dialog>
  );
}
