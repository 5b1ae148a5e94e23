import { createContext, use } from "react";
import type { Rights } from "../api/roles";
import type { AuthUser, AuthWorkspace } from "../gen/scribe/v1/auth_pb";

export interface Member {
  user: AuthUser;
  workspace: AuthWorkspace;
  rights: Rights;
}

export const MemberContext = createContext<Member | undefined>(undefined);

/** The signed-in person in their workspace, for any screen inside the shell. */
export function useMember(): Member {
  const member = use(MemberContext);
  if (!member) throw new Error("useMember is for screens inside the shell");
  return member;
}
