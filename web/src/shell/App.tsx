import { Component, lazy, type ReactNode } from "react";
import { Route, Switch } from "wouter";
import { Blank, Button } from "../theme";

const EditorRoute = lazy(() => import("../editor/EditorRoute"));
const Join = lazy(() => import("../signin/Join"));
const SetPassword = lazy(() => import("../signin/SetPassword"));
const Shell = lazy(() => import("./Shell"));
const SignIn = lazy(() => import("../signin/SignIn"));

/** Drafts and uploads live outside React, so they go on after a fault in drawing. A new release's files fail here too. */
class Faults extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;
    return (
      <Blank
        title="Scribe could not show this screen"
        text="Your changes are kept. Reload to go on."
      >
        <Button variant="primary" onClick={() => location.reload()}>
          Reload
        </Button>
      </Blank>
    );
  }
}

/** Without a Suspense boundary the last screen stays until the next has loaded. React would hold a fallback for 300 ms. */
export function App(): ReactNode {
  return (
    <Faults>
      <Switch>
        {/* The editor checks the sign-in itself and stays mounted when it expires, to keep the draft on screen. */}
        <Route path="/editor" component={EditorRoute} />
        <Route path="/sign-in" component={SignIn} />
        <Route path="/join" component={Join} />
        <Route path="/set-password" component={SetPassword} />
        <Route component={Shell} />
      </Switch>
    </Faults>
  );
}
