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

/** What to offer a person. The server decides what they may do. */
export interface Rights {
  edit: boolean;
  /** Approve a page, return it with a note, or settle it as blank. */
  approve: boolean;
  ingest: boolean;
  /** Publish, withhold, delete, have a model read again, and change items and contexts. */
  release: boolean;
  admin: boolean;
}

export function rightsOf(role = ""): Rights {
  const admin = role === "admin";
  const release = admin || role === "write";
  const approve = release || role === "reviewer";
  return {
    edit: approve || role === "transcriber",
    approve,
    ingest: release || role === "create",
    release,
    admin,
  };
}
