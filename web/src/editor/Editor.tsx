import {
  type CSSProperties,
  type ReactNode,
  useCallback,
  useEffect,
  useMemo,
  useRef,
  useSyncExternalStore,
} from "react";
import { useLocation, useSearchParams } from "wouter";
import { pageName } from "../api/items";
import { editorLink } from "../api/links";
import { DialogHost } from "../forms/dialogs";
import type { ItemImage } from "../gen/scribe/v1/item_pb";
import { usePreference } from "../theme";
import type { Editing } from "./command";
import { Dialogs } from "./dialogs/Dialogs";
import { Header } from "./header/Header";
import { onKey } from "./keyHandler";
import { Notices } from "./notices/Notices";
import { scanLook, scanShare } from "./preferences";
import { Scan } from "./scan/Scan";
import type { Viewer } from "./scan/Viewer";
import { fetchNeighbours } from "./session/neighbours";
import type { OpenPage } from "./session/open";
import { Splitter } from "./Splitter";
import { Transcript } from "./transcript/Transcript";

/** The page on screen loads first. */
const NEIGHBOURS_AFTER_MS = 1000;

export function Editor({ opened }: { opened: OpenPage }): ReactNode {
  const { session, picture } = opened;
  // Pages may be added, moved or renamed while this one is open.
  const inItem = useSyncExternalStore(
    (session.review ?? session).subscribe,
    () => session.review?.state.inItem ?? opened.inItem,
  );
  const [, navigate] = useLocation();
  const collection = useSearchParams()[0].get("collection") ?? "";
  const viewerRef = useRef<Viewer>(undefined);
  const { contrast, brightness, inverted } = usePreference(scanLook);
  const share = usePreference(scanShare);

  const goTo = useCallback(
    ({ id }: ItemImage) =>
      navigate(
        editorLink({
          itemImageId: id,
          contextId: session.linkedContextId,
          collection,
        }),
      ),
    [navigate, session, collection],
  );
  const editing = useMemo<Editing>(
    () => ({
      session,
      viewer: () => viewerRef.current,
      pageTurn(direction) {
        const next = direction > 0 ? inItem.next : inItem.previous;
        return next && (() => goTo(next));
      },
    }),
    [session, inItem, goTo],
  );

  useEffect(() => session.connect(), [session]);
  useEffect(() => {
    const left = new AbortController();
    const timer = setTimeout(
      () => fetchNeighbours(opened, left.signal).catch(() => undefined),
      NEIGHBOURS_AFTER_MS,
    );
    return () => {
      clearTimeout(timer);
      left.abort();
    };
  }, [opened]);
  useEffect(
    () => () =>
      void picture.then(
        ({ close }) => close(),
        () => undefined,
      ),
    [picture],
  );
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event, editing);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, [editing]);

  const filter = [
    contrast !== 100 && `contrast(${contrast}%)`,
    brightness !== 100 && `brightness(${brightness}%)`,
    inverted && "invert(1)",
  ]
    .filter(Boolean)
    .join(" ");
  return (
    <div
      className="editor"
      style={
        {
          "--scan-filter": filter || "none",
          "--scan-share": `${share}%`,
        } as CSSProperties
      }
    >
      <title>{`${pageName(inItem.image)} · ${inItem.itemName} · Scribe`}</title>
      <Header editing={editing} opened={{ ...opened, inItem }} goTo={goTo} />
      <main className="panes">
        <div className="scan-pane">
          <Scan editing={editing} picture={picture} viewerRef={viewerRef} />
          <Notices session={session} />
        </div>
        <Splitter share={share} />
        <Transcript editing={editing} picture={picture} />
      </main>
      <Dialogs {...opened} inItem={inItem} />
      <DialogHost />
    </div>
  );
}
