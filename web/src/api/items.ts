import { AnnotationExportFormat as Format } from "../gen/scribe/v1/annotation_pb";
import {
  type ItemImage,
  PageState,
  TextOrigin,
} from "../gen/scribe/v1/item_pb";

/** What one page, an item and a package can all be exported as. */
export const TEXT_FORMATS = [
  ["plain text", Format.PLAIN_TEXT],
  ["hOCR", Format.HOCR],
  ["ALTO", Format.ALTO_XML],
  ["PAGE XML", Format.PAGE_XML],
] as const;

export function hasReadingText(format: Format): boolean {
  return [Format.PLAIN_TEXT, Format.CSV, Format.XLSX].includes(format);
}

/** A document's pages are labelled with their bare numbers. */
export function pageName({ label, sequence }: ItemImage): string {
  return label && label !== String(sequence) ? label : `Page ${sequence}`;
}

/** A reviewer sent the page back, and nobody has approved it since: their note stays until then. */
export function wasReturned({ review }: ItemImage): boolean {
  return !!review?.note || review?.state === PageState.IN_PROGRESS;
}

/** Whether reading the page anew may cost people their work, in Scribe or from before its import. */
export function mayHoldWork({
  corrected,
  state,
  textOrigin,
}: ItemImage): boolean {
  const isDraft =
    state === PageState.UNTRANSCRIBED || state === PageState.MACHINE_DRAFT;
  return corrected || !isDraft || textOrigin === TextOrigin.IMPORTED_UNKNOWN;
}
