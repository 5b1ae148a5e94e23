import {
  type CSSProperties,
  type ReactNode,
  useCallback,
  useEffect,
  useMemo,
  useRef,
} from "react";
import { useLocation, useSearchParams } from "wouter";
import { mayHoldWork, pageName } from "../api/items";
import { editorLink } from "../api/links";
import { DialogHost } from "../forms/dialogs";
import type { ItemImage } from "../gen/scribe/v1/item_pb";
import { usePreference } from "../theme";
import { type Editing, onKey } from "./commands";
import { CarryDialog } from "./dialogs/CarryDialog";
import { DirectionDialog } from "./dialogs/DirectionDialog";
import { HistoryDialog } from "./dialogs/HistoryDialog";
import { KeysDialog } from "./dialogs/KeysDialog";
import { LineTypeDialog } from "./dialogs/LineTypeDialog";
import { MarkDialog } from "./dialogs/MarkDialog";
import { ModelDialog } from "./dialogs/ModelDialog";
import { NotesDialog } from "./dialogs/NotesDialog";
import { WordDialog } from "./dialogs/WordDialog";
import { Header } from "./header/Header";
import { clamp } from "./model/geometry";
import { Notices } from "./notices/Notices";
import { scanLook, scanShare } from "./preferences";
import { Scan } from "./scan/Scan";
import type { Viewer } from "./scan/Viewer";
import { fetchNeighbours, type OpenPage } from "./session/open";
import { useStore } from "../state/Store";
import { Transcript } from "./transcript/Transcript";

function Dialogs(opened: OpenPage): ReactNode {
  const { session, item, image, me } = opened;
  const dialog = useStore(session, (view) => view.dialog);
  const onClose = (): void => session.set({ dialog: undefined });
  switch (dialog?.name) {
    case undefined:
      return null;
    case "keys":
      return <KeysDialog onClose={onClose} />;
    case "history":
      return <HistoryDialog session={session} onClose={onClose} />;
    case "direction":
      return (
        <DirectionDialog session={session} item={item} onClose={onClose} />
      );
    case "word":
      return (
        <WordDialog
          session={session}
          line={dialog.line}
          box={dialog.box}
          onClose={onClose}
        />
      );
    case "mark":
      return (
        <MarkDialog
          session={session}
          line={dialog.line}
          mark={dialog.mark}
          onClose={onClose}
        />
      );
    case "line-type":
      return (
        <LineTypeDialog
          session={session}
          line={dialog.line}
          onClose={onClose}
        />
      );
    case "notes":
      return (
        <NotesDialog
          session={session}
          line={dialog.line}
          author={me.user?.name ?? ""}
          onClose={onClose}
        />
      );
    case "carry":
      return (
        <CarryDialog opened={opened} table={dialog.table} onClose={onClose} />
      );
    case "transcribe":
    case "reprocess":
      return (
        <ModelDialog
          session={session}
          reprocessing={dialog.name === "reprocess"}
          contextName={dialog.contextName}
          corrected={mayHoldWork(image)}
          onClose={onClose}
        />
      );
  }
}

/** The page on screen loads first. */
const NEIGHBOURS_AFTER_MS = 1000;
const [LEAST_SHARE, MOST_SHARE] = [25, 75];

function Splitter({ share }: { share: number }): ReactNode {
  const moveTo = (percent: number): void =>
    scanShare.set(clamp(Math.round(percent), LEAST_SHARE, MOST_SHARE));
  return (
    <div
      className="splitter"
      role="separator"
      aria-label="Size of the scan"
      aria-valuemin={LEAST_SHARE}
      aria-valuemax={MOST_SHARE}
      aria-valuenow={share}
      tabIndex={0}
      onKeyDown={({ key }) =>
        moveTo(
          share +
            ({ ArrowLeft: -5, ArrowUp: -5, ArrowRight: 5, ArrowDown: 5 }[key] ??
              0),
        )
      }
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget: bar, pointerId, clientX, clientY }) => {
        const panes = bar.parentElement?.getBoundingClientRect();
        if (!panes || !bar.hasPointerCapture(pointerId)) return;
        moveTo(
          100 *
            (bar.offsetWidth < bar.offsetHeight
              ? (clientX - panes.left) / panes.width
              : (clientY - panes.top) / panes.height),
        );
      }}
    />
  );
}

export function Editor({ opened }: { opened: OpenPage }): ReactNode {
  const { session, item, image, picture } = opened;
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
        const next = item.images[item.images.indexOf(image) + direction];
        return next && (() => goTo(next));
      },
    }),
    [session, item, image, goTo],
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
      <title>{`${pageName(image)} · ${item.name} · Scribe`}</title>
      <Header editing={editing} opened={opened} goTo={goTo} />
      <main className="panes">
        <div className="scan-pane">
          <Scan editing={editing} picture={picture} viewerRef={viewerRef} />
          <Notices session={session} />
        </div>
        <Splitter share={share} />
        <Transcript editing={editing} picture={picture} />
      </main>
      <Dialogs {...opened} />
      <DialogHost />
    </div>
  );
}
