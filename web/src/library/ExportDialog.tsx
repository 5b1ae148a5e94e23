import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { download } from "../api/download";
import { exportItem } from "../api/exports";
import { TEXT_FORMATS } from "../api/items";
import { itemQuery } from "../api/itemQuery";
import { queryClient } from "../api/queries";
import type { Fields } from "../forms/action";
import { closeDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { report } from "../forms/report";
import { AnnotationExportFormat as Format } from "../gen/scribe/v1/annotation_pb";
import type { ItemProgress } from "../gen/scribe/v1/item_pb";
import { FormatFields } from "../project/FormatFields";
import { pause } from "../state/pause";
import { Check, count, Notice } from "../theme";
import type { ItemProps } from "./itemDialogs";
import { SPLITTING_POLL_MS } from "./live";

const GROUND_TRUTH = "ground truth";
const EXPORTS = [
  ...TEXT_FORMATS.map(([name, format]) => ({
    id: String(format),
    label: format === Format.PLAIN_TEXT ? "Plain text" : name,
  })),
  { id: String(Format.TEI), label: "TEI" },
  { id: String(Format.CSV), label: "Tables as CSV" },
  { id: String(Format.XLSX), label: "Tables as an Excel workbook" },
  { id: String(Format.PDF), label: "Searchable PDF" },
  { id: GROUND_TRUTH, label: "Pages marked as ground truth" },
];

/** The pages that will be whole without anyone doing anything. */
function underWay(progress?: ItemProgress): number {
  return (progress?.splitting ?? 0) + (progress?.transcribing ?? 0);
}

function reportMissingScans(places: number[]): void {
  report(
    `The PDF lacks ${count(places.length, "scan")}`,
    <p>
      The server that holds the scans did not give{" "}
      {places.length > 1 ? "those of pages" : "that of page"}{" "}
      {places.join(", ")}. The PDF has the text, with a notice in place of the
      picture. Export again when that server is back.
    </p>,
  );
}

export function ExportDialog({ item }: ItemProps): ReactNode {
  const itemId = item.id;
  const { progress } = useQuery(itemQuery(itemId)).data ?? item;
  const {
    splitting = 0,
    transcribing = 0,
    failed = 0,
    withheld = 0,
    awaitedFiles = 0,
  } = progress ?? {};
  const [waits, setWaits] = useState(true);
  // Unticking it ends a wait that has begun.
  const waitBox = useRef<HTMLInputElement>(null);

  async function submit(
    fields: Fields,
    signal: AbortSignal,
  ): Promise<number[]> {
    const format = fields.text("format");
    if (format === GROUND_TRUTH) {
      const { filename, content } = await api.annotations.exportGroundTruth(
        { itemId },
        { ...SLOW_CALL, signal },
      );
      download(filename, content, "application/zip");
      return [];
    }
    const read = () => queryClient.fetchQuery(itemQuery(itemId));
    while (
      underWay((await read()).item?.progress) &&
      (waitBox.current?.checked ?? true)
    )
      await pause(SPLITTING_POLL_MS, signal);
    return exportItem(
      itemId,
      { format: Number(format), readingText: fields.checked("readingText") },
      signal,
    );
  }

  const gaps = [
    awaitedFiles > 0 &&
      `The upload is unfinished, so ${count(awaitedFiles, "file")} will be missing.`,
    withheld > 0 && `${count(withheld, "withheld page")} will be left out.`,
    failed > 0 &&
      `${count(failed, "page")} could not be read, and may have no text.`,
    !waits &&
      splitting > 0 &&
      `${count(splitting, "page")} still in the document will be left out.`,
    !waits &&
      transcribing > 0 &&
      `${count(transcribing, "page")} that a model is still reading may have no text.`,
  ].filter(Boolean);
  return (
    <FormDialog
      title="Export the item"
      verb="Download"
      cancellable
      submit={submit}
      onDone={(places) =>
        places.length ? reportMissingScans(places) : closeDialog()
      }
    >
      <FormatFields
        hint="hOCR, ALTO, PAGE XML and ground truth are a ZIP, with a file for each page. The others are one file."
        options={EXPORTS}
      />
      {underWay(progress) > 0 && (
        <Check
          label="Wait until every page is read"
          hint={`${count(underWay(progress), "page")} to go.`}
          ref={waitBox}
          checked={waits}
          onChange={(event) => setWaits(event.target.checked)}
        />
      )}
      {gaps.length > 0 && <Notice tone="warning">{gaps.join(" ")}</Notice>}
    </FormDialog>
  );
}
