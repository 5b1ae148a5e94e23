import { workspaceId } from "./workspace";

export interface EditorTarget {
  itemImageId: bigint;
  itemId?: string;
  jobId?: bigint;
  contextId?: bigint;
  /** The last segment of a line's annotation id. */
  line?: string;
  /** Where the next page to work on is looked for. */
  collection?: string;
}

export interface SearchTarget {
  q?: string;
  fuzzy?: boolean;
  itemId?: string;
  collection?: string;
}

function linkTo(path: string, target: EditorTarget | SearchTarget): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({
    ...target,
    workspace_id: workspaceId(),
  })) {
    if (value) query.set(name, String(value));
  }
  return `${path}?${query}`;
}

export function editorLink(target: EditorTarget): string {
  return linkTo("/editor", target);
}

export function searchLink(target: SearchTarget = {}): string {
  return linkTo("/search", target);
}

export function libraryLink(collection: string): string {
  return linkTo("/", { collection });
}

/** A link cannot carry the workspace's header. */
export function inWorkspace(path: string): string {
  return workspaceId()
    ? `${path}?${new URLSearchParams({ workspace_id: workspaceId() })}`
    : path;
}

export function itemLink(itemId: string): string {
  return inWorkspace(`/items/${encodeURIComponent(itemId)}`);
}

/** Comes back to `next` after signing in. */
export function signInLink(next = location.pathname + location.search): string {
  return `/sign-in?${new URLSearchParams({ next })}`;
}

/** To be opened with a full load, which leaves nothing of the last workspace behind. */
export function workspaceLink(id: bigint | undefined): string {
  return `/?workspace_id=${id}`;
}
