/** Each role, with what it is for. */
export const ROLES = {
  read: "Reads and exports",
  transcriber: "Corrects pages",
  reviewer: "Corrects and approves pages",
  create: "Adds items",
  write: "Adds, corrects, approves, publishes and deletes",
  admin: "Also manages members, keys and webhooks",
};

/** Publish, withhold, delete, have a model read again, and change items and contexts. */
export function mayRelease(role = ""): boolean {
  return role === "admin" || role === "write";
}

/** Approve a page, return it with a note, or settle it as blank. */
export function mayApprove(role = ""): boolean {
  return mayRelease(role) || role === "reviewer";
}

export function mayEdit(role = ""): boolean {
  return mayApprove(role) || role === "transcriber";
}

export function mayIngest(role = ""): boolean {
  return mayRelease(role) || role === "create";
}

/** What to offer a person. The server decides what they may do. */
export interface Rights {
  edit: boolean;
  approve: boolean;
  ingest: boolean;
  release: boolean;
  admin: boolean;
}

export function rightsOf(role = ""): Rights {
  return {
    edit: mayEdit(role),
    approve: mayApprove(role),
    ingest: mayIngest(role),
    release: mayRelease(role),
    admin: role === "admin",
  };
}
