import {
  Check,
  CircleAlert,
  CircleDashed,
  CloudOff,
  Eye,
  type LucideIcon,
  Users,
} from "lucide-react";
import type { ReactNode } from "react";
import { needsSave } from "../model/draft";
import type { SyncState } from "../session/PageSync";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";

const STATUSES = {
  "Read only": [Eye, ""],
  "No changes": [Check, ""],
  Saved: [Check, "success"],
  "Saving…": [CircleDashed, ""],
  Unsaved: [CircleDashed, ""],
  Offline: [CloudOff, "warning"],
  "Offline, kept in this browser": [CloudOff, "warning"],
  "Signed out": [CircleAlert, "warning"],
  "Not saved": [CircleAlert, "danger"],
  Conflict: [Users, "warning"],
} satisfies Record<string, [LucideIcon, string]>;

function statusOf({
  draft,
  trouble,
  kept,
  savedHere,
}: SyncState): keyof typeof STATUSES {
  if (trouble?.kind === "offline")
    return needsSave(draft) && kept
      ? "Offline, kept in this browser"
      : "Offline";
  if (trouble)
    return trouble.kind === "signed-out" || trouble.kind === "other-person"
      ? "Signed out"
      : "Not saved";
  if (draft.conflicts.size) return "Conflict";
  if (draft.sent) return "Saving…";
  if (needsSave(draft)) return "Unsaved";
  return savedHere ? "Saved" : "No changes";
}

export function SaveStatus({ session }: { session: Session }): ReactNode {
  const status = useStore(session.page, (state) =>
    session.rights.edit ? statusOf(state) : "Read only",
  );
  const [Icon, tone] = STATUSES[status];
  // The round of unsaved, saving and saved comes with every line, and would drown a screen reader.
  const routine = tone === "" || tone === "success";
  return (
    <span
      className={`save-status ${routine ? "" : "badge"} ${tone}`}
      role="status"
      aria-label="Save status"
      aria-live={routine ? "off" : "polite"}
    >
      <Icon aria-hidden />
      {status}
    </span>
  );
}
