import { Code } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, Redirect, useLocation, useSearchParams } from "wouter";
import { api } from "../api/clients";
import { describeError, hasCode, isUnreachable } from "../api/errors";
import { signInLink } from "../api/links";
import { Blank, Button, Spinner } from "../theme";
import { Editor } from "./Editor";
import { sameFrame } from "./model/reframe";
import { LeftWork } from "./notices/LeftWork";
import { openPage, type OpenPage, placeOf, withNewScan } from "./session/open";
import "./styles/editor.css";
import "./styles/scan.css";
import "./styles/transcript.css";
import "./styles/marks.css";
import "./styles/tables.css";
import "./styles/dialogs.css";

function idOf(parameter: string | null): bigint {
  return /^\d{1,18}$/.test(parameter ?? "") ? BigInt(parameter ?? 0) : 0n;
}

function Unopened({
  reason,
  retry,
  children,
}: {
  reason: string;
  retry?: () => void;
  children?: ReactNode;
}): ReactNode {
  return (
    <Blank title="This page cannot be opened" text={reason}>
      {children}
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

function Gone({ itemImageId }: { itemImageId: bigint }): ReactNode {
  const { data: me } = useQuery({
    queryKey: ["editor", "me"],
    queryFn: () => api.auth.getAuthMe({}),
    gcTime: 0,
  });
  return (
    <Unopened reason="It was deleted, or it belongs to another workspace.">
      {me && <LeftWork place={placeOf(me, itemImageId)} />}
    </Unopened>
  );
}

/** Loads the scan again when someone turns the page or replaces its image, until the returned function is called. */
function followScan(
  opened: OpenPage,
  onChange: (opened: OpenPage) => void,
): () => void {
  const {
    session,
    inItem: { image },
  } = opened;
  const left = new AbortController();
  let asked = "";
  function check(): void {
    const { canvas, review } = session;
    const now = review?.image ?? image;
    const wanted = [
      canvas.width,
      canvas.height,
      canvas.quarterTurns,
      now.displayUrl,
    ].join();
    if (
      wanted === asked ||
      (sameFrame(canvas, image) && now.displayUrl === image.displayUrl)
    )
      return;
    asked = wanted;
    withNewScan(opened, left.signal).then(
      (anew) =>
        anew.inItem.image.displayUrl === image.displayUrl || onChange(anew),
      () => (asked = ""),
    );
  }
  const stops = [
    session.page.subscribe(check),
    session.review?.subscribe(check),
  ];
  return () => {
    left.abort();
    stops.forEach((stop) => stop?.());
  };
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

  const [, navigate] = useLocation();
  const shown = useRef<{ opened: OpenPage; address: string }>(undefined);
  const onScreen = outcome && "opened" in outcome ? outcome.opened : undefined;

  useEffect(
    () => onScreen && followScan(onScreen, (opened) => setOutcome({ opened })),
    [onScreen],
  );
  useEffect(() => {
    const address = location.pathname + location.search;
    if (!itemImageId || address === shown.current?.address) return undefined;
    const left = new AbortController();
    openPage(itemImageId, left.signal).then(
      (opened) => {
        opened.session.linkedContextId = contextId;
        if (left.signal.aborted) return;
        // The line may have been joined or deleted since the link was made.
        if (line && opened.session.state.lines.some(({ key }) => key === line))
          opened.session.write(line, 0);
        shown.current = { opened, address };
        setOutcome({ opened });
      },
      (error: unknown) => {
        if (left.signal.aborted) return;
        if (shown.current && isUnreachable(error)) {
          shown.current.opened.session.say(
            "warning",
            "That page cannot be opened without a connection. You can go on with this one.",
          );
          return navigate(shown.current.address, { replace: true });
        }
        shown.current = undefined;
        setOutcome({ error });
      },
    );
    return () => left.abort();
  }, [itemImageId, contextId, line, attempt, navigate]);

  if (!itemImageId)
    return (
      <Unopened reason="The link names no page. It may have been cut short." />
    );
  if (!outcome)
    return (
      <main className="blank muted" aria-busy>
        <Spinner /> Opening the page
      </main>
    );
  if ("opened" in outcome)
    return (
      <Editor key={outcome.opened.inItem.image.id} opened={outcome.opened} />
    );
  if (hasCode(outcome.error, Code.Unauthenticated))
    return <Redirect to={signInLink()} replace />;
  if (hasCode(outcome.error, Code.NotFound))
    return <Gone itemImageId={itemImageId} />;
  return (
    <Unopened
      reason={`${describeError(outcome.error)} Any unsaved changes are still kept in this browser.`}
      retry={() => setAttempt(attempt + 1)}
    />
  );
}
