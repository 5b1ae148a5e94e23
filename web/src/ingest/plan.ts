/** Which items a selection makes: the images of each folder become one, in the collection of the folders above. */
import { folderOf, nameOf } from "./files";
import type { PageFiles, Selection } from "./selection";

const MOST_PAGES = 5000;

export interface Target {
  name: string;
  collection: string;
  /** The path of the folder that it came from, by which the same folder finds it again. */
  folder: string;
  /** The item to add to. Empty for a new one. */
  itemId: string;
}

export interface Planned extends Target {
  pages: PageFiles[];
  /** In place of pages. */
  document?: File;
}

/** An item that new pages are added to. */
export interface Existing {
  id: string;
  name: string;
}

/** Where chosen files go. */
export interface Place {
  collection: string;
  item?: Existing;
}

/** As the server spells a collection. */
function joined(...paths: string[]): string {
  return paths
    .flatMap((path) => path.split("/"))
    .map((name) => name.replace(/\p{Cc}/gu, " ").trim())
    .filter(Boolean)
    .join("/")
    .normalize();
}

const stemOf = (path: string): string =>
  nameOf(path).replace(/(?<=.)\.[^.]*$/, "");

function targetOf(path: string, own: string, collection: string): Target {
  if (!own) return { name: stemOf(path), collection, folder: "", itemId: "" };
  const folder = joined(collection, own);
  return {
    name: nameOf(folder),
    collection: folderOf(folder),
    folder,
    itemId: "",
  };
}

function inParts(target: Target, pages: PageFiles[]): Planned[] {
  const parts = Math.ceil(pages.length / MOST_PAGES);
  return Array.from({ length: parts }, (_, part) => ({
    ...target,
    name: parts > 1 ? `${target.name}, part ${part + 1}` : target.name,
    pages: pages.slice(part * MOST_PAGES, (part + 1) * MOST_PAGES),
  }));
}

/** With `asOne`, all the images make one item, which is named for the topmost folder. */
export function planOf(
  { pages, documents }: Pick<Selection, "pages" | "documents">,
  { collection, item }: Place,
  asOne = false,
): Planned[] {
  if (item)
    return [
      { name: item.name, collection: "", folder: "", itemId: item.id, pages },
    ];
  const groups = new Map<string, PageFiles[]>();
  for (const page of pages) {
    const folder = asOne ? "" : page.folder;
    groups
      .set(folder, groups.get(folder) ?? [])
      .get(folder)
      ?.push(page);
  }
  const ofImages = [...groups.values()].flatMap((group) => {
    const { path = "", folder = "" } = group[0] ?? {};
    const target = asOne
      ? {
          ...targetOf(path, folder.replace(/\/.*/, ""), collection),
          folder: "",
        }
      : targetOf(path, folder, collection);
    return inParts(target, group);
  });
  const ofDocuments = documents.map(({ file, path }) => ({
    name: stemOf(path),
    collection: joined(collection, folderOf(path)),
    folder: "",
    itemId: "",
    pages: [],
    document: file,
  }));
  return [...ofImages, ...ofDocuments];
}
