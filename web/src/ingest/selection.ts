/** Sorts what a person chose into pages with their OCR, documents, and what is left out. The server has the rules. */
import { api } from "../api/clients";
import { FileKind } from "../gen/scribe/v1/item_pb";
import { bytesOf } from "./digest";
import { type Chosen, nameOf } from "./files";
import {
  isLitter,
  isUnreadableImage,
  kindOf,
  MOST_DOCUMENT_BYTES,
  MOST_METS_BYTES,
  MOST_OCR_BYTES,
} from "./kinds";

export interface PageFiles extends Chosen {
  /** The pages of one work have the same. */
  folder: string;
  ocr?: File;
  label?: string;
  /** The other scans of the page, by their paths below `folder`. */
  copies?: string[];
}

export interface Selection {
  /** In order. */
  pages: PageFiles[];
  documents: Chosen[];
  skipped: { path: string; reason: string }[];
  warnings: string[];
}

interface Known extends Chosen {
  kind: FileKind;
}

function faultOf(one: Known): string | undefined {
  const { kind, file } = one;
  if (!file.size) return "empty";
  if (kind === FileKind.UNSPECIFIED && isUnreadableImage(one))
    return "an image format that Scribe cannot read";
  if (kind === FileKind.METS && file.size > MOST_METS_BYTES)
    return "larger than 64 MiB";
  return file.size > MOST_DOCUMENT_BYTES ? "larger than 2 GiB" : undefined;
}

async function listed({ path, file, kind }: Known): Promise<{
  path: string;
  size: bigint;
  kind: FileKind;
  mets?: Uint8Array;
}> {
  const mets = kind === FileKind.METS ? await bytesOf(file) : undefined;
  return { path, size: BigInt(file.size), kind, mets };
}

/** A document makes an item, so it is left out of pages that are added to one. */
export async function select(
  chosen: Chosen[],
  { forItem = false } = {},
): Promise<Selection> {
  const selection: Selection = {
    pages: [],
    documents: [],
    skipped: [],
    warnings: [],
  };
  const skip = (path: string, reason: string) =>
    selection.skipped.push({ path, reason });
  const known = new Map<string, Known>();
  for (const one of chosen.filter((it) => !isLitter(it))) {
    const kind = await kindOf(one).catch(() => undefined);
    const fault =
      kind === undefined
        ? "the browser cannot read it"
        : known.has(one.path)
          ? "another file has the same name"
          : faultOf({ ...one, kind });
    if (fault) skip(one.path, fault);
    else known.set(one.path, { ...one, kind: kind ?? FileKind.UNSPECIFIED });
  }
  if (!known.size) return selection;

  const files = await Promise.all(Array.from(known.values(), listed));
  const { pages, leftOut, warnings } = await api.items.arrangeFiles({ files });
  for (const { scan: path, ocr: ocrPath, folder, label, copies } of pages) {
    const { file, kind } = known.get(path) as Known;
    const ocr = known.get(ocrPath)?.file;
    if (kind !== FileKind.IMAGE) {
      if (forItem) skip(path, "a document: add it as an item of its own");
      else selection.documents.push({ file, path });
      if (ocr) skip(ocrPath, "a document brings its own text");
    } else if (ocr && ocr.size > MOST_OCR_BYTES)
      skip(path, `its text, ${nameOf(ocrPath)}, is larger than 10 MiB`);
    else
      selection.pages.push({
        file,
        path,
        folder,
        ocr,
        label,
        copies: copies.map((copy) => copy.replace(`${folder}/`, "")),
      });
  }
  for (const { path, text } of leftOut) skip(path, text);
  selection.warnings = warnings.map(({ path, text }) => `${path}: ${text}`);
  return selection;
}

/** One page needs no order to be checked, so it starts at once. */
export function isLone({ pages, documents, skipped }: Selection): boolean {
  return (
    pages.length === 1 &&
    !pages[0]?.path.includes("/") &&
    !documents.length &&
    !skipped.length
  );
}
