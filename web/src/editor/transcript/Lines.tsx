import {
  defaultRangeExtractor,
  type Range,
  useVirtualizer,
} from "@tanstack/react-virtual";
import {
  type CSSProperties,
  Fragment,
  type ReactNode,
  useCallback,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { byKey, cached, type Entries, linesOf } from "../model/page";
import type { Picture } from "../scan/picture";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { LineRow } from "./LineRow";

const ROW_HEIGHT = 34;
/** Context kept in sight above and below the current line. */
const SCROLL_MARGIN = 72;

function inputOf(
  scroller: HTMLElement | null,
  key: string | undefined,
): HTMLElement | undefined {
  return [...(scroller?.querySelectorAll("textarea") ?? [])].find(
    (input) => input.dataset.key === key,
  );
}

const longLine = cached((entries: Entries): number => {
  const lengths = linesOf(entries)
    .map(({ text }) => text.length)
    .sort((one, other) => one - other);
  return lengths[Math.floor(lengths.length * 0.9)] ?? 0;
});

/** The characters in a long line of this page, from which the type takes its size. Ordinary corrections do not change it. */
function useMeasure(session: Session): number {
  const now = useStore(session.page, ({ draft }) =>
    longLine(draft.base.entries),
  );
  const [measure, setMeasure] = useState(now);
  if (Math.abs(now - measure) > measure / 4) setMeasure(now);
  return Math.max(measure, 1);
}

/** As little as it takes, or to the middle after a jump. */
function scrollToShow(row: Element, view: Element): number {
  const [inner, outer] = [
    row.getBoundingClientRect(),
    view.getBoundingClientRect(),
  ];
  const margin = Math.min(SCROLL_MARGIN, (outer.height - inner.height) / 2);
  const [above, below] = [
    inner.top - outer.top - margin,
    inner.bottom - outer.bottom + margin,
  ];
  if (above < -outer.height || below > outer.height) return (above + below) / 2;
  return above < 0 ? above : Math.max(below, 0);
}

/** Draws only the lines in sight, and always the current one, which holds the caret. */
export function Lines({
  session,
  picture,
}: {
  session: Session;
  picture: Promise<Picture>;
}): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const lines = useStore(session, (view) => view.lines);
  const key = useStore(session, (view) => view.selected?.key);
  const current = lines.findIndex((line) => line.key === key);
  const rows = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback(
      (index: number) => lines[index]?.key ?? index,
      [lines],
    ),
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    useFlushSync: false,
    rangeExtractor: useCallback(
      (range: Range) =>
        [
          ...new Set([...defaultRangeExtractor(range), Math.max(current, 0)]),
        ].sort((one, other) => one - other),
      [current],
    ),
  });
  // The rows are in normal flow, where the browser's own scroll anchoring does this.
  rows.shouldAdjustScrollPositionOnItemSizeChange = () => false;

  // A clicked line must stay under the pointer when its image opens above it, and the line being typed must stay put
  // when others arrive. Stores notify before React draws, so this sees where the input was.
  const pinned = useRef<number>(undefined);
  useEffect(
    () =>
      session.subscribe(() => {
        const { selected, wantsFocus, lines: now } = session.state;
        const moves = selected?.key !== key || now[current]?.key !== key;
        const input =
          moves && !wantsFocus
            ? inputOf(scroller.current, selected?.key)
            : undefined;
        if (moves)
          pinned.current =
            input === document.activeElement
              ? input.getBoundingClientRect().top
              : undefined;
      }),
    [session, key, current],
  );
  useLayoutEffect(() => {
    const [view, input, top] = [
      scroller.current,
      inputOf(scroller.current, key),
      pinned.current,
    ];
    pinned.current = undefined;
    const row = input?.closest(".line");
    if (!view || !input || !row) return;
    view.scrollBy(
      0,
      top === undefined
        ? scrollToShow(row, view)
        : input.getBoundingClientRect().top - top,
    );
  }, [key, current]);

  // A panel that opens, or a tablet that is turned, must not hide the line that is being typed.
  useEffect(() => {
    const view = scroller.current;
    if (!view) return undefined;
    const observer = new ResizeObserver(() => {
      const row = view.querySelector(".line[data-current]:focus-within");
      if (row) view.scrollBy(0, scrollToShow(row, view));
    });
    observer.observe(view);
    return () => observer.disconnect();
  }, []);

  const style = { "--measure": useMeasure(session) } as CSSProperties;
  const shown = rows.getVirtualItems();
  return (
    <div
      ref={scroller}
      className="lines"
      style={style}
      tabIndex={current < 0 ? 0 : undefined}
    >
      {shown.map(({ index, start }, at) => {
        const line = lines[index];
        const gap = start - (shown[at - 1]?.end ?? 0);
        return (
          line && (
            <Fragment key={line.key}>
              {gap > 0 && <div className="gap" style={{ height: gap }} />}
              <LineRow
                session={session}
                picture={picture}
                line={line}
                index={index}
                current={index === current}
                startsRegion={
                  line.parent !== lines[index - 1]?.parent &&
                  byKey(session.entries).has(line.parent ?? "")
                }
                measure={rows.measureElement}
              />
            </Fragment>
          )
        );
      })}
      <div
        className="gap"
        style={{ height: rows.getTotalSize() - (shown.at(-1)?.end ?? 0) }}
      />
    </div>
  );
}
