import { type ReactNode, useState } from "react";
import { closeDialog, showDialog } from "../forms/dialogs";
import { Dialog } from "../theme";
import type { Chosen } from "./files";
import { FilesForm } from "./FilesForm";
import { ImageUrlForm, ManifestForm, OcrForm } from "./importForms";
import { BY_DEFAULT } from "./languages";
import { type Place, planOf } from "./plan";
import { isLone, select, type Selection } from "./selection";
import { startUpload } from "./UploadDialog";
import "./ingest.css";

const WAYS = {
  Files: FilesForm,
  "Image URL": ImageUrlForm,
  "IIIF manifest": ManifestForm,
  "Existing OCR": OcrForm,
};
type Way = keyof typeof WAYS;

/** Makes items in any of the ways, or adds files to the place's item. */
export function AddDialog({
  place,
  dropped,
}: {
  place: Place;
  dropped?: Selection;
}): ReactNode {
  const [way, setWay] = useState<Way>("Files");
  const [how, setHow] = useState(BY_DEFAULT);
  const Form = WAYS[way];
  const title = place.collection ? `Add to ${place.collection}` : "Add an item";
  return (
    <Dialog title={place.item ? "Add pages" : title} onClose={closeDialog}>
      {!place.item && (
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
      <Form place={place} dropped={dropped} how={how} onHow={setHow} />
    </Dialog>
  );
}

/** For files that were dropped on a screen. */
export async function addDropped(
  chosen: Chosen[],
  place: Place,
): Promise<void> {
  const dropped = await select(chosen, { forItem: !!place.item });
  if (isLone(dropped)) startUpload(planOf(dropped, place), { contextId: 0n });
  else showDialog(<AddDialog place={place} dropped={dropped} />);
}
