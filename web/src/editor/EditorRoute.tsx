import { Code } from "@connectrpc/connect";
import { type ReactNode, useEffect, useState } from "react";
import { Link, Redirect, useSearchParams } from "wouter";
import { describeError, hasCode } from "../api/errors";
import { signInLink } from "../api/links";
import { Blank, Button, Spinner } from "../theme";
import { Editor } from "./Editor";
import { openPage, type OpenPage } from "./session/open";
import "./styles/editor.css";
import "./styles/scan.css";
import "./styles/transcript.css";
import "./styles/dialogs.css";

function idOf(parameter: string | null): bigint {
  return /^\d{1,18}$/.test(parameter ?? "") ? BigInt(parameter ?? 0) : 0n;
}

function Unopened({
  reason,
  retry,
}: {
  reason: string;
  retry?: () => void;
}): ReactNode {
  return (
    <Blank title="This page cannot be opened" text={reason}>
      {retry && (
        <Button variant="primary" onClick={retry}>
          Try again
        </Button>
      )}
      <Link className="button" href="/">
        Go to the library
      </Link>
    </Blank>
  );
}

/** The deep link. An image has at most one active job, which the editor finds itself, so `itemId` and `jobId` add nothing. */
export default function EditorRoute(): ReactNode {
  const [query] = useSearchParams();
  const [itemImageId, contextId] = [
    idOf(query.get("itemImageId")),
    idOf(query.get("contextId")),
  ];
  const line = query.get("line");
  const [attempt, setAttempt] = useState(0);
  // The last page stays on screen until the next is ready.
  const [outcome, setOutcome] = useState<
    { opened: OpenPage } | { error: unknown }
  >();

  useEffect(() => {
    if (!itemImageId) return undefined;
    const left = new AbortController();
    openPage(itemImageId, left.signal).then(
      (opened) => {
        opened.session.linkedContextId = contextId;
        if (left.signal.aborted) return;
        // The line may have been joined or deleted since the link was made.
        if (line && opened.session.state.lines.some(({ key }) => key === line))
          opened.session.write(line, 0);
        setOutcome({ opened });
      },
      (error: unknown) => left.signal.aborted || setOutcome({ error }),
    );
    return () => left.abort();
  }, [itemImageId, contextId, line, attempt]);

  if (!itemImageId)
    return (
      <Unopened reason="The link names no page: it needs an itemImageId." />
    );
  if (!outcome)
    return (
      <main className="blank muted" aria-busy>
        <Spinner /> Opening the page
      </main>
    );
  if ("opened" in outcome)
    return <Editor key={outcome.opened.image.id} opened={outcome.opened} />;
  if (hasCode(outcome.error, Code.Unauthenticated))
    return <Redirect to={signInLink()} replace />;
  if (hasCode(outcome.error, Code.NotFound))
    return (
      <Unopened reason="It was deleted, or it belongs to another workspace." />
    );
  return (
    <Unopened
      reason={`${describeError(outcome.error)} Any unsaved changes are still kept in this browser.`}
      retry={() => setAttempt(attempt + 1)}
    />
  );
}
