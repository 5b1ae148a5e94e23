import { lazy, type ReactNode, Suspense } from "react";
import { Route, Switch } from "wouter";

const EditorRoute = lazy(() => import("../editor/EditorRoute"));

export function App(): ReactNode {
  return (
    <Suspense>
      <Switch>
        {/* The editor checks the sign-in itself and stays mounted when it expires, to keep the draft on screen. */}
        <Route path="/editor" component={EditorRoute} />
        <Route>
          <main><h1>There is no such page</h1></main>
        </Route>
      </Switch>
    </Suspense>
  );
}
