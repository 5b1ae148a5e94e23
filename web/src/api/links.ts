import { workspaceId } from "./workspace";

export interface EditorTarget {
  itemImageId: bigint;
  itemId?: string;
  jobId?: bigint;
  contextId?: bigint;
}

export function editorLink(target: EditorTarget): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...target, workspace_id: workspaceId() })) {
    if (value) query.set(name, String(value));
  }
  return `/editor?${query}`;
}

/** A link cannot carry the workspace's header. */
export function inWorkspace(path: string): string {
  return workspaceId() ? `${path}?${new URLSearchParams({ workspace_id: workspaceId() })}` : path;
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
