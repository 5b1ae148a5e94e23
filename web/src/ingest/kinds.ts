/** Which files are pages, and in what order. These are the rules of `scribe ingest`. */
import type { Chosen } from "./files";
import { isTiffOfSeveralPages } from "./tiff";

export const MOST_IMAGE_BYTES = 100 * 2 ** 20;
export const MOST_OCR_BYTES = 10 * 2 ** 20;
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
/** Any other dot is part of the name. */
export const withoutImageExtension = (name: string): string =>
  name.replace(IMAGE, "");

export type Kind = "image" | "document" | "unreadable image" | "other";

export async function kindOf({ file, path }: Chosen): Promise<Kind> {
  if (/\.(pdf|zip)$/i.test(path)) return "document";
  const head = Array.from(
    new Uint8Array(await file.slice(0, 16).arrayBuffer()),
    (byte) => byte.toString(16).padStart(2, "0"),
  ).join("");
  if (PDF_SIGNATURE.test(head) && !IMAGE.test(path)) return "document";
  if (!IMAGE_SIGNATURE.test(head) && !IMAGE.test(path))
    return UNREADABLE.test(path) ? "unreadable image" : "other";
  return file.size > MOST_IMAGE_BYTES || (await isTiffOfSeveralPages(file))
    ? "document"
    : "image";
}

/** Compares as text. Numbers go by value and before letters, and `7` comes before `7-verso`. */
function naturalKey(name: string): string {
  const runs = withoutImageExtension(name)
    .toLowerCase()
    .match(/\d+|\D+/g);
  const keys = runs?.map((run) =>
    /\d/.test(run)
      ? `0${run.replace(/^0+/, "").padStart(255, "0")}`
      : `1${run}`,
  );
  return `${keys?.join("\x02")}\x01${name}`;
}

/** Folder by folder. */
export function inNaturalOrder(chosen: Chosen[]): Chosen[] {
  return chosen
    .map((one) => ({
      one,
      key: one.path.split("/").map(naturalKey).join("\0"),
    }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ one }) => one);
}
