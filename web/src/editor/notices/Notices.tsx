import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";
import { download } from "../../api/download";
import { editorLink, inWorkspace, signInLink } from "../../api/links";
import { Button, IconButton, Notice } from "../../theme";
import { writePage } from "../model/page";
import type { Session } from "../session/Session";
import { strandedPages } from "../session/storage";
import { useStore } from "../../state/Store";
import { LeftWork } from "./LeftWork";
import { ReviewNotices } from "./ReviewNotices";

const BRIEF_MS = 6000;

function Trouble({ session }: { session: Session }): ReactNode {
  const { page } = session;
  const trouble = useStore(page, (state) => state.trouble);
  const atRisk = useStore(page, ({ kept }) => !kept && page.hasWork);
  const unsaved = useStore(
    page,
    ({ draft }) =>
      page.state.trouble?.kind === "gone" && page.hasWork && draft.local,
  );
  const [, navigate] = useLocation();
  if (unsaved)
    return (
      <LeftWork
        place={page.place}
        own={unsaved}
        onDiscard={() => navigate(inWorkspace("/"))}
      />
    );
  if (trouble?.kind === "gone")
    return <Notice tone="warning">This page has been deleted.</Notice>;
  if (!trouble || (trouble.kind === "offline" && !atRisk)) return null;
  const rescue = (
    <Button
      onClick={() =>
        download(
          "draft.json",
          writePage(page.draft.base, page.draft.entries),
          "application/ld+json",
        )
      }
    >
      Download the draft
    </Button>
  );
  const safety = atRisk
    ? "This browser cannot keep a copy, so leave this tab open."
    : "Your changes are kept in this browser.";
  if (trouble.kind === "signed-out" || trouble.kind === "other-person") {
    const signIn = (
      <a
        className="button primary"
        href={signInLink("/")}
        target="_blank"
        rel="noreferrer"
      >
        Sign in
      </a>
    );
    return (
      <Notice tone="warning" actions={signIn}>
        {trouble.kind === "signed-out"
          ? "You are signed out."
          : trouble.message}{" "}
        {safety} They will be saved when you sign in again.
      </Notice>
    );
  }
  return (
    <Notice tone="danger" actions={rescue}>
      Not saved. {trouble.message} {safety}
    </Notice>
  );
}

function Stranded({ session }: { session: Session }): ReactNode {
  const { place } = session.page;
  const [first] =
    useQuery({
      queryKey: ["stranded", place],
      queryFn: () => strandedPages(place),
      refetchInterval: 10_000,
      gcTime: 0,
    }).data ?? [];
  const online = useStore(session.page, ({ trouble }) => !trouble);
  return (
    first &&
    online && (
      <Notice
        tone="warning"
        actions={
          <Link
            className="button"
            href={editorLink({ itemImageId: first.imageId })}
          >
            Open that page
          </Link>
        }
      >
        You have unsaved changes on <bdi>{first.title}</bdi>.
      </Notice>
    )
  );
}

/** Floats over the scan, so that nothing moves under the caret. */
export function Notices({ session }: { session: Session }): ReactNode {
  const busy = useStore(session, (view) => view.busy.at(-1));
  const message = useStore(session, (view) => view.message);
  useEffect(() => {
    const timer =
      message && message.tone !== "danger"
        ? setTimeout(() => session.set({ message: undefined }), BRIEF_MS)
        : undefined;
    return () => clearTimeout(timer);
  }, [session, message]);
  return (
    <div className="notices">
      <Trouble session={session} />
      <Stranded session={session} />
      {session.review && <ReviewNotices review={session.review} />}
      {busy && (
        <div className="slow">
          <Notice tone="info" busy>
            {busy}…
          </Notice>
        </div>
      )}
      {message && (
        <Notice
          tone={message.tone}
          actions={
            <IconButton
              icon={X}
              label="Dismiss"
              onClick={() => session.set({ message: undefined })}
            />
          }
        >
          {message.text}
        </Notice>
      )}
    </div>
  );
}
