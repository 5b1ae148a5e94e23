import {
  useMutation,
  type UseMutationResult,
  useQuery,
} from "@tanstack/react-query";
import {
  Check,
  ChevronsUpDown,
  CircleUser,
  Dot,
  LogOut,
  Plus,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { api } from "../api/clients";
import { searchLink, workspaceLink } from "../api/links";
import { workspacesQuery } from "../api/queries";
import { account } from "../api/signin";
import { showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Failure } from "../forms/Loaded";
import { Menu, MenuItem, ThemeMenu } from "../theme";
import { useMember } from "../app/member";

export function useSignOut(): UseMutationResult<undefined, Error, void> {
  return useMutation({
    mutationFn: account.signOut,
    onSuccess: () => location.assign("/sign-in"),
  });
}

function NewWorkspace(): ReactNode {
  return (
    <FormDialog
      title="New workspace"
      verb="Create"
      submit={(fields) =>
        api.workspaces.createWorkspace({ name: fields.text("name") })
      }
      onDone={({ workspace: access }) =>
        location.assign(workspaceLink(access?.workspace?.id))
      }
    >
      <Input
        label="Name"
        hint="A workspace has its own items, members and keys."
        name="name"
        maxLength={255}
        required
      />
    </FormDialog>
  );
}

function WorkspaceMenu(): ReactNode {
  const { workspace: current, rights } = useMember();
  const workspaces = useQuery(workspacesQuery).data?.flatMap(
    ({ workspace }) => workspace ?? [],
  ) ?? [current];
  return (
    <Menu
      label="Switch workspace"
      icon={ChevronsUpDown}
      text={<bdi className="truncate">{current.name}</bdi>}
    >
      {workspaces.map(({ id, name }) => (
        <MenuItem
          key={id}
          icon={id === current.id ? Check : Dot}
          onSelect={() => location.assign(workspaceLink(id))}
        >
          <bdi className="truncate">{name}</bdi>
        </MenuItem>
      ))}
      {rights.release && <hr />}
      {rights.release && (
        <MenuItem icon={Plus} onSelect={() => showDialog(<NewWorkspace />)}>
          New workspace…
        </MenuItem>
      )}
    </Menu>
  );
}

export function TopBar(): ReactNode {
  const { user } = useMember();
  const [path, navigate] = useLocation();
  const signOut = useSignOut();
  const [inSearch, inSettings] = [
    path === "/search",
    path.startsWith("/settings"),
  ];
  return (
    <>
      <header className="top-bar">
        <Link className="brand" href="/">
          <img src="/favicon.svg" alt="" />
          Scribe
        </Link>
        <div className="workspace">
          <WorkspaceMenu />
        </div>
        <nav aria-label="Main">
          <Link href="/" aria-current={!inSearch && !inSettings}>
            Library
          </Link>
          <Link href={searchLink()} aria-current={inSearch}>
            Search
          </Link>
          <Link href="/settings" aria-current={inSettings}>
            Settings
          </Link>
        </nav>
        <ThemeMenu />
        <Menu label="Account" icon={CircleUser}>
          <MenuItem
            icon={CircleUser}
            onSelect={() => navigate("/settings/account")}
          >
            <bdi className="truncate">{user.email || user.name}</bdi>
          </MenuItem>
          <MenuItem icon={LogOut} onSelect={() => signOut.mutate()}>
            Sign out
          </MenuItem>
        </Menu>
      </header>
      <Failure error={signOut.error} />
    </>
  );
}
