/** What an item already has, or waits for, of some files. */
import type {
  Item,
  ItemImage,
  UploadBatch,
  UploadBatchFile,
} from "../gen/scribe/v1/item_pb";
import { hasArrived } from "./batches";
import type { Declared } from "./sources";

export interface Awaited {
  batch: UploadBatch;
  file: UploadBatchFile;
}

export type Held =
  | { as: "page"; image: ItemImage }
  /** A page has the file's name and other bytes. */
  | { as: "changed"; image: ItemImage }
  | ({ as: "awaited" } & Awaited)
  /** A file that has not arrived has its name and other bytes. */
  | ({ as: "mended" } & Awaited)
  /** A person removed its page, or gave that another image. */
  | { as: "removed" }
  | { as: "new" };

export const awaitedIn = (batches: UploadBatch[]): Awaited[] =>
  batches.flatMap((batch) =>
    batch.files
      .filter((file) => !hasArrived(file))
      .map((file) => ({ batch, file })),
  );

interface Counterpart {
  filename: string;
  sha256: string;
  /** What a file is that has these bytes, and one that has only this name. */
  same: Held;
  other: Held;
}

/** One answer for each of `files`. A page stands for one file only, so two blank leaves with the same bytes stay two. */
export function compare(
  item: Item,
  awaited: Awaited[],
  files: Declared[],
): Held[] {
  const free = new Set<Counterpart>([
    ...item.images.map((image): Counterpart => ({
      filename: (image.master ?? image).filename,
      sha256: (image.master ?? image).sha256,
      same: { as: "page", image },
      other: { as: "changed", image },
    })),
    ...awaited.map((one): Counterpart => ({
      filename: one.file.filename,
      sha256: one.file.contentSha256,
      same: { as: "awaited", ...one },
      other: { as: "mended", ...one },
    })),
  ]);
  const held = files.map((): Held => ({ as: "new" }));
  // By name and bytes; then renamed files; then changed ones, and other forms of one name.
  for (const [byName, byBytes] of [
    [true, true],
    [false, true],
    [true, false],
  ]) {
    const keyOf = (name: string, sha256: string) =>
      `${byBytes && sha256}/${byName && name.replace(/([_ -](master|access))?\.\w+$/i, "").toLowerCase()}`;
    const byKey = new Map<string, Counterpart[]>();
    for (const one of free) {
      const key = keyOf(one.filename, one.sha256);
      byKey.set(key, [...(byKey.get(key) ?? []), one]);
    }
    files.forEach(({ filename, contentSha256 }, at) => {
      if (held[at]?.as !== "new") return;
      if (!byBytes && item.retiredSha256.includes(contentSha256))
        return void (held[at] = { as: "removed" });
      const match = byKey.get(keyOf(filename, contentSha256))?.shift();
      if (match && free.delete(match))
        held[at] = byBytes ? match.same : match.other;
    });
  }
  return held;
}

/** What to tell the person of the files that are not sent. Each follows the item's name. */
export function notesOn(held: Held[], files: Declared[]): string[] {
  const note = (kind: Held["as"], text: (names: string) => string) => {
    const names = files.flatMap(({ filename }, at) =>
      held[at]?.as === kind ? filename : [],
    );
    const more =
      names.length > 3
        ? ` and ${(names.length - 3).toLocaleString("en")} more`
        : "";
    return names.length ? [text(names.slice(0, 3).join(", ") + more)] : [];
  };
  return [
    ...note("page", (names) => `already has ${names}.`),
    ...note(
      "removed",
      (names) =>
        `does not get ${names} again, because someone removed or replaced the page. To bring one back, drop it on the item.`,
    ),
    ...note(
      "changed",
      (names) =>
        `keeps its earlier scan of ${names}. To use the changed file and keep the text, choose “Replace the image” on the page.`,
    ),
  ];
}
