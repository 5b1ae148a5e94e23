import { type ReactNode, useEffect, useState } from "react";
import { api, SLOW_CALL } from "../api/clients";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input, Select } from "../forms/Input";
import { Notice } from "../theme";
import { imageOf, type PageProps, TURNS } from "./pageDialogs";

const TURN_CHOICES = [
  { id: "", label: "Choose…" },
  { id: "0", label: "No turn" },
  ...TURNS,
];

interface Picture {
  file: File;
  /** Absent if the browser cannot show the file, as with a TIFF. */
  shown?: { url: string; isWide: boolean };
}

function usePicture(file?: File): Picture | undefined {
  const [picture, setPicture] = useState<Picture>();
  useEffect(() => {
    if (!file) return undefined;
    const url = URL.createObjectURL(file);
    const image = Object.assign(new Image(), { src: url });
    const listening = new AbortController();
    image.addEventListener(
      "load",
      () =>
        setPicture({
          file,
          shown: { url, isWide: image.naturalWidth > image.naturalHeight },
        }),
      listening,
    );
    image.addEventListener("error", () => setPicture({ file }), listening);
    return () => {
      listening.abort();
      URL.revokeObjectURL(url);
    };
  }, [file]);
  return picture?.file === file ? picture : undefined;
}

export function ReplaceImageDialog({ image }: PageProps): ReactNode {
  const [file, setFile] = useState<File>();
  const [chosen, setChosen] = useState<string>();
  const picture = usePicture(file);
  const shown = picture?.shown;
  const isWide = image.width > image.height;
  // The turn goes without saying only for a file that lies like the page, and like the file before it.
  const turn =
    chosen ?? (shown?.isWide === isWide && !image.quarterTurns ? "0" : "");
  const liesAcross =
    shown && (shown.isWide !== isWide) !== (Number(turn) % 2 === 1);

  const submit = async (fields: Fields): Promise<unknown> =>
    api.project.replacePageImage(
      {
        ...(await imageOf(fields)),
        itemImageId: image.id,
        expectedRevision: image.revision,
        quarterTurns: Number(turn),
      },
      SLOW_CALL,
    );
  return (
    <FormDialog title="Replace the image" verb="Replace" submit={submit}>
      <Input
        label="Image"
        hint="The text stays, and its boxes are scaled to the new size. If the page is published, the public keeps the old image until you publish again."
        name="image"
        type="file"
        required
        onChange={({ target }) => {
          setFile(target.files?.[0]);
          setChosen(undefined);
        }}
      />
      {picture && (
        <div className="pair turn-preview">
          <figure>
            <img src={image.thumbnailUrl} alt="The present scan" />
            <figcaption>Now</figcaption>
          </figure>
          {shown ? (
            <figure>
              <img
                src={shown.url}
                alt="The new scan"
                style={{ rotate: `${Number(turn) * 90}deg` }}
              />
              <figcaption>Afterwards</figcaption>
            </figure>
          ) : (
            <p className="muted">
              This browser cannot show the new file. Look at it in another
              program to see how it lies.
            </p>
          )}
        </div>
      )}
      {file && (
        <Select
          label="Turn of the new file"
          hint="So that it lies as the page does now."
          options={TURN_CHOICES}
          value={turn}
          onChange={(event) => setChosen(event.target.value)}
          required
        />
      )}
      {liesAcross && (
        <Notice tone="warning">
          One is upright and the other on its side. Like this, the boxes will
          not fit the writing.
        </Notice>
      )}
    </FormDialog>
  );
}
