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

export function itemLink(itemId: string): string {
  return `/items/${encodeURIComponent(itemId)}`;
}

/** Comes back to `next` after signing in. */
export function signInLink(next = location.pathname + location.search): string {
  return `/sign-in?${new URLSearchParams({ next })}`;
}
