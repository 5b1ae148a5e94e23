import { preference } from "../theme/preference";

const remembered = preference("workspace", "");

// Fixed for the life of the page, so that a switch in another tab never redirects this tab's requests.
let current =
  new URLSearchParams(location.search).get("workspace_id") ?? remembered.get();

/** The workspace that requests are made in. Empty means the user's default. */
export function workspaceId(): string {
  return current;
}

/** Notes the workspace that the server has confirmed, for this page and for the next visit. */
export function settleWorkspace(id: string): void {
  current = id;
  remembered.set(id);
}

export function workspaceHeaders(): Record<string, string> {
  return current ? { "X-Scribe-Workspace-ID": current } : {};
}
