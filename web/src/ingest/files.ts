/** Which of the files that a person chose are pages, and in what order. */
import { isTiffOfSeveralPages } from "./tiff";

export interface Chosen {
  file: File;
  /** With the chosen folder and its subfolders, if it came in one. */
  path: string;
}

export interface Selection {
  pages: Chosen[];
  skipped: { path: string; reason: string }[];
}

export const MOST_IMAGE_BYTES = 100 * 2 ** 20;
export const MOST_DOCUMENT_BYTES = 2 * 2 ** 30;
export const MOST_PAGES = 5000;

const IMAGE =
  /\.(jpe?g|jpe|jfif|png|gif|webp|p?tiff?|jp2|j2k|jp[fx]|hei[cf])$/i;
const DOCUMENT = /\.(pdf|zip)$/i;
/** What operating systems and archivers leave in a folder. */
const LITTER = /(^|\/)(\.[^/]*|__MACOSX|thumbs\.db|desktop\.ini)(\/|$)/i;
const NATURAL = new Intl.Collator("en", { numeric: true });

/** Folder by folder, and without the extension at first, so that `1.jpg` comes before `1-verso.jpg`. */
function byPath(one: Chosen, other: Chosen): number {
  const [ours = [], theirs = []] = [one, other].map(({ path }) =>
    path.split(/\/|\.(?=[^./]*$)/),
  );
  return (
    ours
      .map((part, at) => NATURAL.compare(part, theirs[at] ?? ""))
      .find(Boolean) ?? ours.length - theirs.length
  );
}

function faultOf({ file, path }: Chosen, alone: boolean): string | undefined {
  if (DOCUMENT.test(path)) return "a document: add it as an item of its own";
  // The server goes by a file's bytes, and says best what is wrong with one that was picked on purpose.
  if (!alone && !IMAGE.test(path)) return "not an image";
  if (!file.size) return "empty";
  return file.size > MOST_IMAGE_BYTES ? "larger than 100 MiB" : undefined;
}

export function select(chosen: Chosen[]): Selection {
  const files = chosen
    .filter(({ path }) => !LITTER.test(path))
    .sort(byPath)
    .map((one) => ({ one, reason: faultOf(one, chosen.length === 1) }));
  return {
    pages: files.flatMap(({ one, reason }) => (reason ? [] : one)),
    skipped: files.flatMap(({ one: { path }, reason }) =>
      reason ? { path, reason } : [],
    ),
  };
}

/** The one file that was chosen, if only the way in for documents takes it. */
export async function loneDocument(
  chosen: Chosen[],
): Promise<File | undefined> {
  const [one, ...others] = chosen.filter(({ path }) => !LITTER.test(path));
  if (!one || others.length) return undefined;
  return DOCUMENT.test(one.path) ||
    one.file.size > MOST_IMAGE_BYTES ||
    (await isTiffOfSeveralPages(one.file))
    ? one.file
    : undefined;
}

/** The folder's name, or else the first file's without its extension. */
export function suggestedName([first]: Chosen[]): string {
  const [top = "", ...rest] = first?.path.split("/") ?? [];
  return rest.length ? top : top.replace(/(?<=.)\.[^.]*$/, "");
}

export function fromInput(files: Iterable<File>): Chosen[] {
  return Array.from(files, (file) => ({
    file,
    path: file.webkitRelativePath || file.name,
  }));
}

/** The browser's own errors name no file, and speak of URIs. */
function read<Found>(
  entry: FileSystemEntry,
  start: (found: (value: Found) => void, failed: ErrorCallback) => void,
): Promise<Found> {
  const message = `The browser could not read ${entry.fullPath.slice(1)}, so nothing was added. Check that it opens, or rename it, and drop it again.`;
  return new Promise((resolve, reject) =>
    start(resolve, (cause) => reject(new Error(message, { cause }))),
  );
}

async function filesUnder(entry: FileSystemEntry): Promise<Chosen[]> {
  if (entry.isFile)
    return [
      {
        file: await read<File>(entry, (...settle) =>
          (entry as FileSystemFileEntry).file(...settle),
        ),
        path: entry.fullPath.slice(1),
      },
    ];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Chosen[] = [];
  // A reader gives a hundred entries at a time.
  for (;;) {
    const entries = await read<FileSystemEntry[]>(entry, (...settle) =>
      reader.readEntries(...settle),
    );
    if (!entries.length) return found;
    found.push(...(await Promise.all(entries.map(filesUnder))).flat());
  }
}

/** Must be called while the drop event is being handled, after which the browser empties `transfer`. */
export async function fromDrop(transfer: DataTransfer): Promise<Chosen[]> {
  const entries = Array.from(transfer.items).flatMap(
    (item) => item.webkitGetAsEntry() ?? [],
  );
  return entries.length
    ? (await Promise.all(entries.map(filesUnder))).flat()
    : fromInput(transfer.files);
}
