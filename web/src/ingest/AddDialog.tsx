import { type ReactNode, useState } from "react";
import { closeDialog } from "../forms/dialogs";
import { Dialog } from "../theme";
import type { Selection } from "./files";
import { type Existing, FilesForm } from "./FilesForm";
import { ImageUrlForm, ManifestForm, OcrForm } from "./importForms";
import "./ingest.css";

const WAYS = { Files: FilesForm, "Image URL": ImageUrlForm, "IIIF manifest": ManifestForm, "Existing OCR": OcrForm };
type Way = keyof typeof WAYS;

/** Makes an item in any of the four ways, or appends files to `item`. */
export function AddDialog({ item, dropped }: { item?: Existing; dropped?: Selection }): ReactNode {
  const [way, setWay] = useState<Way>("Files");
  const [contextId, setContextId] = useState(0n);
  const Form = WAYS[way];
  return (
    <Dialog title={item ? "Add pages" : "Add an item"} onClose={closeDialog}>
      {!item && (
        <div className="ways" role="radiogroup" aria-label="Source">
          {(Object.keys(WAYS) as Way[]).map((name) => (
            <label key={name}><input type="radio" name="way" checked={name === way} onChange={() => setWay(name)} />{name}</label>
          ))}
        </div>
      )}
      <Form item={item} dropped={dropped} contextId={contextId} onContext={setContextId} />
    </Dialog>
  );
}
