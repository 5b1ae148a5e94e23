/** Each role, with what it is for. */
export const ROLES = {
  read: "Reads and exports",
  transcriber: "Corrects pages",
  create: "Adds items",
  write: "Adds, corrects, publishes and deletes",
  admin: "Also manages members, keys and webhooks",
};

/** What to offer a person. The server decides what they may do. */
export interface Rights {
  edit: boolean;
  ingest: boolean;
  /** Publish, approve, start jobs, and change items and contexts. */
  release: boolean;
  admin: boolean;
}

export function rightsOf(role = ""): Rights {
  const release = role === "admin" || role === "write";
  return {
    edit: release || role === "transcriber",
    ingest: release || role === "create",
    release,
    admin: role === "admin",
  };
}
