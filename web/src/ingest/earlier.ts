/** Finds the item that the same files or address made before. */
import { Code } from "@connectrpc/connect";
import { api } from "../api/clients";
import { unless } from "../api/errors";
import { allPages } from "../api/queries";
import type { Item, ItemSummary } from "../gen/scribe/v1/item_pb";
import { isOpen, isWhole, readBatch, readBatches } from "./batches";
import { awaitedIn, compare } from "./compare";
import { folderOf, nameOf } from "./files";
import type { Declared } from "./sources";

export async function listItems(filter: {
  folder?: string;
  sourceUrl?: string;
  unfinished?: boolean;
}): Promise<ItemSummary[]> {
  const pages = await allPages((page) =>
    api.items.listItems({ ...filter, ...page, oldestFirst: true }),
  );
  return pages.flatMap(({ items }) => items);
}

export async function readItem(itemId: string): Promise<Item> {
  const { item } = await api.items.getItem({ itemId });
  if (!item) throw new Error("The item cannot be read.");
  return item;
}

/** The item that came from this path and has had one of these files, or for a nested folder one of their names. */
export async function itemOfFolder(
  folder: string,
  files: Declared[],
): Promise<Item | undefined> {
  let sameNames: Item | undefined;
  const copies = files.flatMap((file) => file.copies ?? []);
  const names = new Set(copies.map(nameOf));
  const below = copies
    .map(folderOf)
    .filter(Boolean)
    .map((name) => `${folder}/${name}`);
  const lists = [...new Set([folder, ...below])].map((path) =>
    listItems({ folder: path }),
  );
  for (const { id } of (await Promise.all(lists)).flat()) {
    const item = await readItem(id);
    const held = compare(
      item,
      awaitedIn(await readBatches(item.openBatchIds)),
      files,
    );
    if (held.some(({ as }) => ["page", "awaited", "removed"].includes(as)))
      return item;
    if (item.images.some(({ filename }) => names.has(filename))) return item;
    // Two unrelated folders may both be called `scans`, but hardly `Box 1/Letter 3`.
    if (folder.includes("/") && held.some(({ as }) => as !== "new"))
      sameNames ??= item;
  }
  return sameNames;
}

export async function itemOfDocument(
  sha256: string,
): Promise<Item | undefined> {
  const document = await api.items
    .getDocument({ sha256 })
    .catch(unless(Code.NotFound));
  return document && readItem(document.itemId);
}

/** An ended batch's id is spent, so the same declaration again takes the next round's. */
export const batchIdOf = (key: string, round: number, part: number): string =>
  `${key.slice(0, 48)}-${round}-${part}`;

/** The first round of `key` that is unused, and the item of the last before it that was not given up. */
export async function roundsOf(
  key: string,
): Promise<{ unused: number; item?: Item }> {
  let item: Item | undefined;
  for (let round = 0; ; round++) {
    const found = await readBatch(batchIdOf(key, round, 0));
    if (!found) return { unused: round, item };
    if (isOpen(found.batch) || isWhole(found.batch)) item = found.item;
  }
}
