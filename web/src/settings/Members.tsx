import { useQuery } from "@tanstack/react-query";
import { ChevronDown, Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { membersQuery } from "../api/queries";
import { account, methodsQuery } from "../api/signin";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import { showOnce } from "../forms/report";
import type { UserProfile } from "../gen/scribe/v1/workspace_pb";
import { Button, formatDate, formatTime, IconButton } from "../theme";
import { InviteDialog, JoinLinks } from "./JoinLinks";
import { RoleSelect } from "./RoleSelect";
import { Remove, Section, Table } from "./Section";

function AddMember(): ReactNode {
  const workspaceId = useMember().workspace.id;
  return (
    <FormDialog
      title="Add a member"
      verb="Add"
      submit={(fields) =>
        api.workspaces.addWorkspaceMember({
          workspaceId,
          email: fields.text("email"),
          role: fields.text("role"),
        })
      }
    >
      <Input
        label="Email"
        hint="For someone who has an account, or signs in through your institution. Anyone else then needs a password link from a system administrator, so invite them instead."
        name="email"
        type="email"
        required
      />
      <RoleSelect initial="transcriber" />
    </FormDialog>
  );
}

/** A dialog, since a list in the row would give each role that an arrow key passes. */
function ChangeRole({
  user,
  role,
}: {
  user: UserProfile;
  role: string;
}): ReactNode {
  const { workspace, user: me } = useMember();
  return (
    <FormDialog
      title={`Change the role of ${user.name}`}
      verb="Change"
      submit={(fields) =>
        api.workspaces.updateWorkspaceMember({
          workspaceId: workspace.id,
          userId: user.id,
          role: fields.text("role"),
        })
      }
    >
      <RoleSelect initial={role} />
      {user.id === me.id && (
        <p>Only another admin can make you an admin again.</p>
      )}
    </FormDialog>
  );
}

function IssueLink({ email }: { email: string }): ReactNode {
  return (
    <FormDialog
      title="Make a set-password link?"
      verb="Make the link"
      submit={() => account.issueLink(email)}
      onDone={({ url, expiresAt }) =>
        showOnce(
          "Set-password link",
          url,
          `It works once, until ${formatTime(expiresAt)}.`,
        )
      }
    >
      <p>
        Whoever opens it can sign in as <strong>{email}</strong>. Earlier links
        stop working.
      </p>
    </FormDialog>
  );
}

function WorkspaceName(): ReactNode {
  const {
    workspace: { id: workspaceId, name },
  } = useMember();
  const dialog = (
    <FormDialog
      title="Rename the workspace"
      verb="Rename"
      submit={(fields) =>
        api.workspaces.updateWorkspace({
          workspaceId,
          name: fields.text("name"),
        })
      }
    >
      <Input
        label="Name"
        name="name"
        defaultValue={name}
        maxLength={255}
        required
      />
    </FormDialog>
  );
  return (
    <Section
      title="Workspace"
      about={`Programs know it by its id, ${workspaceId}.`}
    >
      <div className="panel entry">
        <bdi>{name}</bdi>
        <Button onClick={() => showDialog(dialog)}>Rename</Button>
      </div>
    </Section>
  );
}

export function Members(): ReactNode {
  const {
    user: me,
    workspace: { id: workspaceId },
    rights: { admin },
  } = useMember();
  const query = useQuery(membersQuery(workspaceId));
  const issuesLinks = useQuery(methodsQuery).data?.passwords && me.isAdmin;
  return (
    <>
      <Section
        title="Members"
        about="Who can open this workspace, and what each may do."
        add={admin && { label: "Invite people", dialog: <InviteDialog /> }}
        other={
          admin && (
            <Button onClick={() => showDialog(<AddMember />)}>
              Add a member
            </Button>
          )
        }
      >
        <Loaded query={query}>
          {({ members }) => (
            <Table columns={["Person", "Role", "Added"]}>
              {members.map(
                ({ user, role, createdAt }) =>
                  user && (
                    <tr key={user.id}>
                      <td>
                        <strong>
                          <bdi>{user.name || user.email}</bdi>
                        </strong>{" "}
                        {user.id === me.id && (
                          <span className="badge">You</span>
                        )}
                        {user.email !== user.name && (
                          <small>{user.email || "Service user"}</small>
                        )}
                      </td>
                      <td>
                        {admin ? (
                          <Button
                            className="role"
                            aria-label={`${role}: change the role of ${user.name}`}
                            onClick={() =>
                              showDialog(<ChangeRole user={user} role={role} />)
                            }
                          >
                            {role}
                            <ChevronDown aria-hidden />
                          </Button>
                        ) : (
                          role
                        )}
                      </td>
                      <td className="brief muted">{formatDate(createdAt)}</td>
                      <td>
                        {issuesLinks && user.email && (
                          <IconButton
                            icon={Link2}
                            label={`Set-password link for ${user.name}`}
                            onClick={() =>
                              showDialog(<IssueLink email={user.email} />)
                            }
                          />
                        )}
                        {admin && (
                          <Remove
                            verb="Remove"
                            name={user.name}
                            remove={() =>
                              api.workspaces.deleteWorkspaceMember({
                                workspaceId,
                                userId: user.id,
                              })
                            }
                          >
                            They lose this workspace at once, and the API keys
                            that they made here are revoked. Their corrections
                            stay.
                          </Remove>
                        )}
                      </td>
                    </tr>
                  ),
              )}
            </Table>
          )}
        </Loaded>
      </Section>
      {admin && <JoinLinks />}
      {admin && <WorkspaceName />}
    </>
  );
}
