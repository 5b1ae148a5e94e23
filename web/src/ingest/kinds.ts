/** What each chosen file is, as `scribe ingest` tells it. */
import { FileKind } from "../gen/scribe/v1/item_pb";
import type { Chosen } from "./files";
import { isTiffOfSeveralPages } from "./tiff";

export const MOST_IMAGE_BYTES = 100 * 2 ** 20;
export const MOST_OCR_BYTES = 10 * 2 ** 20;
export const MOST_METS_BYTES = 64 * 2 ** 20;
export const MOST_DOCUMENT_BYTES = 2 * 2 ** 30;

const IMAGE =
  /\.(jpe?g|jpe|jfif|png|gif|webp|p?tiff?|jp2|j2k|jp[fx]|hei[cf])$/i;
const UNREADABLE = /\.(avif|jxl|bmp|p[bgpn]m|psd|dng|djvu)$/i;
/** Of the first bytes in hex: JPEG, PNG, GIF, WebP, TIFF, JPEG 2000 and HEIC. */
const IMAGE_SIGNATURE =
  /^(ffd8ff|89504e47|47494638|52494646.{8}57454250|49492[ab]00|4d4d002[ab]|0000000c6a502020|ff4fff51|.{8}66747970686569)/;
const PDF_SIGNATURE = /^255044462d/;
/** What operating systems, archivers and network drives leave in a folder. */
const LITTER =
  /(^|\/)(\.[^/]*|__MACOSX|(eh)?thumbs\.db|desktop\.ini|@eaDir|\$RECYCLE\.BIN)(\/|$)/i;

export const isLitter = ({ path }: Chosen): boolean => LITTER.test(path);

const MARKUP = /\.(xml|hocr|x?html|mets)$/i;
const ROOT = /<(?:[\w.-]+:)?([A-Za-z][\w.-]*)/;
const HEAD_BYTES = 64 * 2 ** 10;

/** A catalogue record may have the name of an OCR file, so the contents decide. */
async function kindOfMarkup({ file, path }: Chosen): Promise<FileKind> {
  // Without its zero bytes, UTF-16 reads as ASCII.
  const head = (await file.slice(0, HEAD_BYTES).text())
    .replaceAll("\0", "")
    .replace(/<!--.*?-->/gs, "");
  const root = ROOT.exec(head)?.[1];
  if (root === "PcGts") return FileKind.PAGE;
  if (root === "alto") return FileKind.ALTO;
  if (root === "mets") return FileKind.METS;
  const isHocr = /\.hocr$/i.test(path) || /\bocrx?_(page|line|word)/.test(head);
  return isHocr ? FileKind.HOCR : FileKind.UNSPECIFIED;
}

export const isUnreadableImage = ({ path }: Chosen): boolean =>
  UNREADABLE.test(path);

export async function kindOf(chosen: Chosen): Promise<FileKind> {
  const { file, path } = chosen;
  if (/\.(pdf|zip)$/i.test(path)) return FileKind.DOCUMENT;
  if (MARKUP.test(path)) return kindOfMarkup(chosen);
  const head = Array.from(
    new Uint8Array(await file.slice(0, 16).arrayBuffer()),
    (byte) => byte.toString(16).padStart(2, "0"),
  ).join("");
  if (PDF_SIGNATURE.test(head) && !IMAGE.test(path)) return FileKind.DOCUMENT;
  if (!IMAGE_SIGNATURE.test(head) && !IMAGE.test(path))
    return FileKind.UNSPECIFIED;
  if (await isTiffOfSeveralPages(file)) return FileKind.DOCUMENT;
  return file.size > MOST_IMAGE_BYTES ? FileKind.LARGE_IMAGE : FileKind.IMAGE;
}
