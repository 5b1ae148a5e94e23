import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useSearchParams } from "wouter";
import { workspaceLink } from "../api/links";
import { workspacesQuery } from "../api/queries";
import { Failure } from "../forms/Loaded";
import { Blank, Button } from "../theme";
import { useSignOut } from "./TopBar";

/** For someone who is signed in, but not a member of the workspace that the link or the browser names. */
export function Outsider(): ReactNode {
  const { data: workspaces, isPending } = useQuery(workspacesQuery);
  const [query] = useSearchParams();
  const signOut = useSignOut();
  const own = workspaces?.[0]?.workspace;
  // The browser only remembered another person's workspace, or one that this person has left.
  const stale = own && !query.has("workspace_id");
  useEffect(() => {
    if (stale) location.replace(workspaceLink(own.id));
  }, [stale, own]);
  return (
    !isPending &&
    !stale && (
      <Blank
        title={
          own
            ? "You are not a member of this workspace"
            : "You are not in any workspace"
        }
        text="Ask one of its admins to add your email address."
      >
        {own && (
          <a className="button primary" href={workspaceLink(own.id)}>
            Go to your library
          </a>
        )}
        <Button onClick={() => signOut.mutate()}>Sign out</Button>
        <Failure error={signOut.error} />
      </Blank>
    )
  );
}
