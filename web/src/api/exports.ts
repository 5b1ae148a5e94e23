/** The download of a whole item. */
import { Code, ConnectError } from "@connectrpc/connect";
import {
  codeFromHttpStatus,
  errorFromJson,
} from "@connectrpc/connect/protocol-connect";
import { AnnotationExportFormat as Format } from "../gen/scribe/v1/annotation_pb";
import type { Item } from "../gen/scribe/v1/item_pb";
import { api } from "./clients";
import { download, downloadFrom } from "./download";
import { hasCode } from "./errors";
import { inWorkspace } from "./links";

/** How often an export begins again because a job or a colleague changed a page just then. */
const RESTARTS = 5;
const MOST_PDF_PAGES_AWAITED = 100;
const END_BYTES = 64 * 2 ** 10;

/** A long PDF of scans that are stored here is left to the browser's own downloads, since it can lack none. */
function isLeftToBrowser({ images }: Item, format: Format): boolean {
  return (
    format === Format.PDF &&
    images.length > MOST_PDF_PAGES_AWAITED &&
    images.every(({ sha256 }) => sha256)
  );
}

async function fetchWhole(url: string, signal: AbortSignal): Promise<Blob> {
  const response = await fetch(url, { signal });
  const { ok, status, headers } = response;
  if (!ok) {
    const fromProxy = new ConnectError(
      `the server answered ${status}`,
      codeFromHttpStatus(status),
    );
    const json = await response.json().catch(() => null);
    throw errorFromJson(json, headers, fromProxy);
  }
  return response.blob().catch((cause: unknown) => {
    throw new Error("The download broke off, so nothing was saved.", { cause });
  });
}

async function missingScans(pdf: Blob): Promise<number[]> {
  const end = await pdf.slice(-END_BYTES).text();
  const listed = /%Scribe-Missing-Scans: ([\d ]+)\nstartxref/.exec(end)?.[1];
  return listed?.split(" ").map(Number) ?? [];
}

/** Saves the file, and answers the places of the pages whose scan it lacks. */
export async function exportItem(
  itemId: string,
  { format, readingText }: { format: Format; readingText: boolean },
  signal: AbortSignal,
  restarts = RESTARTS,
): Promise<number[]> {
  try {
    const { item, annotationRevisions } = await api.items.getItem(
      { itemId },
      { signal },
    );
    if (!item?.images.length) throw new Error("The item has no pages yet.");
    const { filename, downloadUrl, mediaType } =
      await api.items.prepareItemExport(
        { itemId, format, readingText, expectedRevisions: annotationRevisions },
        { signal },
      );
    if (isLeftToBrowser(item, format)) {
      downloadFrom(filename, inWorkspace(downloadUrl));
      return [];
    }
    const file = await fetchWhole(inWorkspace(downloadUrl), signal);
    download(filename, file, mediaType);
    return format === Format.PDF ? await missingScans(file) : [];
  } catch (error) {
    if (!restarts || !hasCode(error, Code.Aborted)) throw error;
    return exportItem(itemId, { format, readingText }, signal, restarts - 1);
  }
}
