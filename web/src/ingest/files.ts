/** The files that a person chose or dropped, with their folders. */

export interface Chosen {
  file: File;
  /** With the chosen folder and its subfolders, if it came in one. */
  path: string;
}

/** The folders above a file, or nothing. */
export const folderOf = (path: string): string =>
  path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const nameOf = (path: string): string =>
  path.slice(path.lastIndexOf("/") + 1);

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
