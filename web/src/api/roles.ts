/** Each role, with what someone who has it does. */
export const ROLES = new Map([
  ["read", "reads and exports"],
  ["transcriber", "corrects pages"],
  ["reviewer", "corrects and approves pages"],
  ["create", "adds items"],
  ["write", "adds, corrects, approves, publishes and deletes"],
  ["admin", "does everything, and manages members"],
]);

export function purposeOf(role: string): string {
  return ROLES.get(role) ?? `has the role ${role}`;
}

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
