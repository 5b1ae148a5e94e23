import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { membersQuery } from "../api/queries";
import { rightsOf } from "../api/roles";
import { useMember } from "../app/member";
import { FormDialog } from "../forms/FormDialog";
import { Select } from "../forms/Input";
import type { ScopeProps } from "./scope";

export function AssignDialog({
  scope: { name, selection, assigneeId },
}: ScopeProps): ReactNode {
  const [member, setMember] = useState(assigneeId ? String(assigneeId) : "");
  const members =
    useQuery(membersQuery(useMember().workspace.id)).data?.members ?? [];
  const editors = members.flatMap(({ user, role }) =>
    user && rightsOf(role).edit
      ? {
          id: user.id,
          label: user.name ? `${user.name} (${user.email})` : user.email,
        }
      : [],
  );
  return (
    <FormDialog
      title="Assign the work"
      verb="Assign"
      submit={(fields) =>
        api.project.assignItems(
          { selection, userId: fields.id("member") },
          SLOW_CALL,
        )
      }
    >
      <p>
        “Start correcting” leads this member to <bdi>{name}</bdi> first, and
        leads nobody else there.
      </p>
      <Select
        label="Member"
        name="member"
        options={[
          { id: "", label: "Choose…" },
          ...editors,
          { id: 0n, label: "Nobody: anyone may take it" },
        ]}
        value={member}
        onChange={(event) => setMember(event.target.value)}
        required
      />
    </FormDialog>
  );
}
