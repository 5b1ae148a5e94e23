export interface Selection {
  itemId?: string;
  collection?: string;
  all?: boolean;
}

/** Some items to work on at once: one item, a collection, or the whole workspace. */
export interface Scope {
  /** What to call it. */
  name: string;
  selection: Selection;
  /** The collection that it is, or is in. Empty for none. */
  collection: string;
  /** Who has it, if it is one item. */
  assigneeId?: bigint;
}

export interface ScopeProps {
  scope: Scope;
}

export const NOTHING_NEXT =
  "No page is free for you: the others are done, being read, or with a colleague.";

export function collectionScope(collection: string): Scope {
  return collection
    ? { name: collection, selection: { collection }, collection }
    : { name: "the whole library", selection: { all: true }, collection };
}

export function itemScope({
  id,
  name,
  collection,
  assigneeId,
}: {
  id: string;
  name: string;
  collection: string;
  assigneeId?: bigint;
}): Scope {
  return { name, selection: { itemId: id }, collection, assigneeId };
}
