/** Sorts what a person chose into pages with their OCR, documents, and what is left out. */
import { type Chosen, nameOf } from "./files";
import {
  inNaturalOrder,
  isLitter,
  kindOf,
  MOST_DOCUMENT_BYTES,
  MOST_OCR_BYTES,
} from "./kinds";
import { Sidecars } from "./sidecars";

export interface PageFiles extends Chosen {
  ocr?: File;
}

export interface Selection {
  /** In order. */
  pages: PageFiles[];
  documents: Chosen[];
  skipped: { path: string; reason: string }[];
}

/** A document makes an item, so it is left out of pages that are added to one. */
export async function select(
  chosen: Chosen[],
  { forItem = false } = {},
): Promise<Selection> {
  const selection: Selection = { pages: [], documents: [], skipped: [] };
  const skip = ({ path }: Chosen, reason: string) =>
    selection.skipped.push({ path, reason });
  const [images, others]: [Chosen[], Chosen[]] = [[], []];
  for (const one of inNaturalOrder(chosen.filter((it) => !isLitter(it)))) {
    const kind = await kindOf(one).catch(() => undefined);
    if (!kind) skip(one, "the browser cannot read it");
    else if (!one.file.size) skip(one, "empty");
    else if (kind === "unreadable image")
      skip(one, "an image format that Scribe cannot read");
    else if (kind === "document" && forItem)
      skip(one, "a document: add it as an item of its own");
    else if (one.file.size > MOST_DOCUMENT_BYTES)
      skip(one, "larger than 2 GiB");
    else
      ({ image: images, document: selection.documents, other: others })[
        kind
      ].push(one);
  }

  const [sidecars, unused] = [new Sidecars(others), new Set(others)];
  for (const image of images) {
    const [ocr, ...spares] = await sidecars.of(image);
    for (const spare of spares)
      if (unused.delete(spare))
        skip(spare, `${nameOf(ocr?.path ?? "")} is used instead`);
    if (ocr) unused.delete(ocr);
    if (ocr && ocr.file.size > MOST_OCR_BYTES)
      skip(image, `its text, ${nameOf(ocr.path)}, is larger than 10 MiB`);
    else selection.pages.push({ ...image, ocr: ocr?.file });
  }
  unused.forEach((one) => skip(one, "neither a scan nor the text of one"));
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
