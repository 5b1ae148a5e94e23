import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, Redirect, Route, Switch } from "wouter";
import { describeError } from "../api/errors";
import { signInLink } from "../api/links";
import { meQuery } from "../api/queries";
import { rightsOf } from "../api/roles";
import { DialogHost } from "../forms/dialogs";
import { ItemScreen } from "../library/ItemScreen";
import { Library } from "../library/Library";
import { SearchScreen } from "../search/SearchScreen";
import { Settings } from "../settings/Settings";
import { Blank, Button } from "../theme";
import { MemberContext } from "../app/member";
import { Outsider } from "./Outsider";
import { TopBar } from "./TopBar";
import "./shell.css";

/** Every screen that needs a member of a workspace, but the editor. */
export default function Shell(): ReactNode {
  const { data: me, error, refetch } = useQuery(meQuery);
  if (!me) {
    return (
      error && (
        <Blank title="Scribe is not answering" text={describeError(error)}>
          <Button variant="primary" onClick={() => refetch()}>
            Try again
          </Button>
        </Blank>
      )
    );
  }
  const { user, workspace } = me;
  if (!me.authenticated || !user) return <Redirect to={signInLink()} replace />;
  if (me.authType === "review_session") {
    return (
      <Blank
        title="Your link opens one page only"
        text="Go back to that page, or sign in with an account to see the library."
      >
        <Link className="button" href={signInLink()}>
          Sign in
        </Link>
      </Blank>
    );
  }
  if (!workspace) return <Outsider />;
  return (
    <MemberContext
      value={{ user, workspace, rights: rightsOf(workspace.role) }}
    >
      <div className="shell">
        <TopBar />
        <Switch>
          <Route path="/" component={Library} />
          <Route path="/items/:id">
            {({ id }) => <ItemScreen key={id} itemId={id} />}
          </Route>
          <Route path="/search" component={SearchScreen} />
          <Route path="/settings/:section?">
            {({ section }) => <Settings section={section} />}
          </Route>
          <Route>
            <Blank title="There is no such page" text="Check the address.">
              <Link className="button" href="/">
                Go to the library
              </Link>
            </Blank>
          </Route>
        </Switch>
      </div>
      <DialogHost />
    </MemberContext>
  );
}
