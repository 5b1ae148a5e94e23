import {
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useRef,
  useState,
} from "react";
import { Notice, Spinner, usePreference } from "../../theme";
import type { Editing } from "../command";
import { annotationAt, reshaped } from "../model/edits";
import {
  moved,
  type Point,
  resized,
  turnedBack,
  wholeCanvas,
} from "../model/geometry";
import { inkAt } from "../model/words";
import { showWordBoxes } from "../preferences";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { Overlay } from "./Overlay";
import type { Picture } from "./picture";
import { PointBar } from "./PointBar";
import { Pointer } from "./Pointer";
import type { PointTool } from "./PointTool";
import { SelectionBar } from "./SelectionBar";
import { TableBar } from "./TableBar";
import type { TableTool } from "./TableTool";
import { ScanTools } from "./Tools";
import { Viewer } from "./Viewer";

interface ScanProps {
  editing: Editing;
  picture: Promise<Picture>;
  viewerRef: RefObject<Viewer | undefined>;
}

const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
/** In screen pixels. */
const PAN_STEP = 80;
const NUDGE = 2;

/** Keeps the selection in sight: its line when that changes, and the ink at the caret. */
function follow(session: Session, viewer: Viewer): () => void {
  let last: [string?, number?] = [];
  function look(immediately?: boolean): void {
    const {
      line,
      state: { caret, tool },
    } = session;
    if (line && line.key !== last[0]) viewer.reveal(line.box, immediately);
    if (
      line &&
      tool === "read" &&
      (line.key !== last[0] || caret.start !== last[1])
    )
      viewer.reveal(inkAt(line, caret), immediately);
    last = [line?.key, caret.start];
  }
  look(true);
  return session.subscribe(() => {
    viewer.turnTo(session.state.rotation);
    look();
  });
}

/** Returns whether the key was used. */
function onPointKey(
  { key, ctrlKey, metaKey }: KeyboardEvent,
  points: PointTool,
): boolean {
  const { traced } = points.state;
  if (ctrlKey || metaKey) return false;
  if (key === "Delete" || key === "Backspace") points.removePoint();
  else if (key === "Enter" && traced) points.finish();
  else if (key === "Escape" && traced) points.reset();
  else if (key === "," || key === ".") points.chooseNext(key === "," ? -1 : 1);
  else return false;
  return true;
}

/** Returns whether the key was used. Delete never reaches the lines while rulings are edited. */
function onTableKey(
  { key, ctrlKey, metaKey }: KeyboardEvent,
  tables: TableTool,
): boolean {
  if (ctrlKey || metaKey) return false;
  if (key === "Delete" || key === "Backspace") tables.removeRuling();
  else if (key === "," || key === ".") tables.chooseNext(key === "," ? -1 : 1);
  else return false;
  return true;
}

function onArrow(
  event: KeyboardEvent,
  session: Session,
  viewer: Viewer,
  { points, tables }: Pointer,
): void {
  const arrow = ARROWS[event.key];
  if (!arrow || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const { tool, selected, rotation, lines } = session.state;
  const box = selected && annotationAt(session.entries, selected)?.box;
  const step = Math.max(1, Math.round(NUDGE * viewer.pixelSize));
  const by = turnedBack({ x: arrow.x * step, y: arrow.y * step }, rotation);
  if (tool === "points" && points.nudge(by)) return;
  if (tool === "table" && tables.table)
    return tables.onArrow(by, event.shiftKey);
  if (tool === "adjust" && selected && box) {
    const frame = wholeCanvas(session.canvas);
    const next = event.shiftKey
      ? resized(box, { x: 1, y: 1 }, by, frame)
      : moved(box, by, frame);
    return void session.edit(
      reshaped(session.entries, selected, next),
      `box ${selected.word ?? selected.key}`,
    );
  }
  const line =
    arrow.y && !event.shiftKey
      ? lines[lines.findIndex(({ key }) => key === selected?.key) + arrow.y]
      : undefined;
  if (line) session.select({ key: line.key });
  else viewer.panBy({ x: arrow.x * PAN_STEP, y: arrow.y * PAN_STEP });
}

export function Scan({ editing, picture, viewerRef }: ScanProps): ReactNode {
  const { session } = editing;
  const surface = useRef<HTMLDivElement>(null);
  const layer = useRef<SVGGElement>(null);
  const [pointer] = useState(
    () => new Pointer(session, () => editing.viewer()?.pixelSize ?? 1),
  );
  const [status, setStatus] = useState<"loading" | "shown" | "failed">(
    "loading",
  );
  const tool = useStore(session, (view) => view.tool);
  const wordBoxes = usePreference(showWordBoxes);

  const width = useStore(session.page, ({ draft }) => draft.base.canvas.width);
  const height = useStore(
    session.page,
    ({ draft }) => draft.base.canvas.height,
  );

  useEffect(() => pointer.points.follow(), [pointer]);
  useEffect(() => pointer.tables.follow(), [pointer]);
  useEffect(() => {
    const cleanups: (() => void)[] = [];
    let left = false;
    async function show(): Promise<void> {
      const loaded = await picture;
      if (left || !surface.current) return;
      const viewer = new Viewer(
        surface.current,
        loaded,
        { width, height },
        pointer,
        (matrix) => layer.current?.setAttribute("transform", matrix),
      );
      cleanups.push(() => viewer.destroy());
      await viewer.open(loaded, session.state.rotation);
      if (left) return;
      viewerRef.current = viewer;
      cleanups.push(follow(session, viewer));
      setStatus("shown");
    }
    show().catch(() => setStatus("failed"));
    return () => {
      left = true;
      viewerRef.current = undefined;
      cleanups.forEach((cleanup) => cleanup());
    };
  }, [picture, pointer, session, viewerRef, width, height]);

  return (
    <section
      className="scan"
      aria-label="Page image"
      data-tool={tool}
      data-status={status}
    >
      <div
        ref={surface}
        className="surface"
        onKeyDown={(event) => {
          if (
            (tool === "points" && onPointKey(event, pointer.points)) ||
            (tool === "table" && onTableKey(event, pointer.tables))
          )
            event.preventDefault();
          else if (viewerRef.current)
            onArrow(event, session, viewerRef.current, pointer);
        }}
        onPointerMove={({ currentTarget, clientX, clientY, buttons }) => {
          const { left, top } = currentTarget.getBoundingClientRect();
          const at = buttons
            ? undefined
            : viewerRef.current?.onCanvas({
                x: clientX - left,
                y: clientY - top,
              });
          if (at) currentTarget.style.cursor = pointer.cursorAt(at);
        }}
      />
      <svg className="overlay" aria-hidden>
        <g ref={layer} transform="scale(0)">
          <Overlay session={session} pointer={pointer} wordBoxes={wordBoxes} />
        </g>
      </svg>
      {status === "loading" && (
        <div className="centred muted">
          <Spinner /> Loading the image
        </div>
      )}
      {status === "failed" && (
        <div className="centred">
          <Notice tone="warning">
            The image could not be loaded. Reload to try again; the text can
            still be edited.
          </Notice>
        </div>
      )}
      <ScanTools editing={editing} />
      {tool === "points" ? (
        <PointBar editing={editing} tool={pointer.points} />
      ) : tool === "table" ? (
        <TableBar editing={editing} tool={pointer.tables} />
      ) : (
        tool !== "read" && <SelectionBar editing={editing} />
      )}
    </section>
  );
}
