import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { useMember } from "../app/member";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import { showOnce } from "../forms/report";
import { count, formatTime } from "../theme";
import { RoleSelect } from "./RoleSelect";
import { Remove, Section, Table } from "./Section";

export function InviteDialog(): ReactNode {
  const workspaceId = useMember().workspace.id;
  return (
    <FormDialog
      title="Invite people"
      verb="Make the link"
      submit={(fields) =>
        api.workspaces.createJoinLink({
          workspaceId,
          label: fields.text("label"),
          role: fields.text("role"),
          maxUses: Number(fields.text("people")),
          days: Number(fields.text("days")),
        })
      }
      onDone={({ url, link }) =>
        showOnce(
          "Join link",
          url,
          `It lets ${count(link?.maxUses ?? 1, "person", "people")} in, until ${formatTime(link?.expiresAt ?? "")}. Scribe sends no mail, so pass it on yourself.`,
        )
      }
    >
      <p>
        Whoever opens the link joins this workspace, with a new account or the
        one that they have.
      </p>
      <Input
        label="For"
        hint="Such as Spring volunteers. Only admins see it."
        name="label"
        dir="auto"
        maxLength={255}
      />
      <RoleSelect initial="transcriber" />
      <div className="pair">
        <Input
          label="People"
          name="people"
          type="number"
          min={1}
          max={100}
          defaultValue={1}
          required
        />
        <Input
          label="Days until it expires"
          name="days"
          type="number"
          min={1}
          max={30}
          defaultValue={7}
          required
        />
      </div>
    </FormDialog>
  );
}

export function JoinLinks(): ReactNode {
  const workspaceId = useMember().workspace.id;
  const query = useQuery({
    queryKey: ["join links"],
    queryFn: () => api.workspaces.listJoinLinks({ workspaceId }),
  });
  return (
    <Section title="Join links" about="The invitations that still work.">
      <Loaded query={query}>
        {({ links }) => (
          <Table
            columns={["For", "Role", "Expires"]}
            empty="No invitation is open."
          >
            {links.map(
              ({ id, label, role, uses, maxUses, expiresAt, creatorName }) => (
                <tr key={id}>
                  <td>
                    <strong>
                      <bdi>{label || "Anyone with the link"}</bdi>
                    </strong>
                    <small>
                      {uses} of {maxUses} joined. Made by{" "}
                      <bdi>{creatorName}</bdi>.
                    </small>
                  </td>
                  <td>{role}</td>
                  <td className="brief muted">{formatTime(expiresAt)}</td>
                  <td>
                    <Remove
                      verb="Revoke"
                      name={label ? `the link for ${label}` : "this link"}
                      remove={() =>
                        api.workspaces.deleteJoinLink({
                          workspaceId,
                          linkId: id,
                        })
                      }
                    >
                      Nobody else can join by it. Those who have joined stay.
                    </Remove>
                  </td>
                </tr>
              ),
            )}
          </Table>
        )}
      </Loaded>
    </Section>
  );
}
