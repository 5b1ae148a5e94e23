import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { Fragment, type ReactNode, useCallback, useEffect, useLayoutEffect, useRef } from "react";
import { byKey } from "../model/page";
import type { Picture } from "../scan/picture";
import type { Session } from "../session/Session";
import { useStore } from "../session/Store";
import { LineRow } from "./LineRow";

const ROW_HEIGHT = 34;
/** Context kept in sight above and below the current line. */
const SCROLL_MARGIN = 72;

function inputOf(scroller: HTMLElement | null, key: string | undefined): HTMLElement | undefined {
  return [...(scroller?.querySelectorAll("textarea") ?? [])].find((input) => input.dataset.key === key);
}

/** Draws only the lines in sight, and always the current one, which holds the caret. */
export function Lines({ session, picture }: { session: Session; picture: Promise<Picture> }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const lines = useStore(session, (view) => view.lines);
  const key = useStore(session, (view) => view.selected?.key);
  const current = lines.findIndex((line) => line.key === key);
  const rows = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    useFlushSync: false,
    rangeExtractor: useCallback(
      (range: Range) => [...new Set([...defaultRangeExtractor(range), Math.max(current, 0)])].sort((one, other) => one - other),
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
        const input = moves && !wantsFocus ? inputOf(scroller.current, selected?.key) : undefined;
        if (moves) pinned.current = input === document.activeElement ? input.getBoundingClientRect().top : undefined;
      }),
    [session, key, current],
  );
  useLayoutEffect(() => {
    const [view, input, top] = [scroller.current, inputOf(scroller.current, key), pinned.current];
    pinned.current = undefined;
    const row = input?.closest(".line");
    if (!view || !input || !row) return;
    if (top !== undefined) return view.scrollBy(0, input.getBoundingClientRect().top - top);
    const [inner, outer] = [row.getBoundingClientRect(), view.getBoundingClientRect()];
    const margin = Math.min(SCROLL_MARGIN, (outer.height - inner.height) / 2);
    const [above, below] = [inner.top - outer.top - margin, inner.bottom - outer.bottom + margin];
    if (above < -outer.height || below > outer.height) view.scrollBy(0, (above + below) / 2);
    else if (above < 0 || below > 0) view.scrollBy(0, above < 0 ? above : below);
  }, [key, current]);

  const shown = rows.getVirtualItems();
  return (
    <div ref={scroller} className="lines" tabIndex={current < 0 ? 0 : undefined}>
      {shown.map(({ index, start }, at) => {
        const line = lines[index];
        const gap = start - (shown[at - 1]?.end ?? 0);
        return line && (
          <Fragment key={line.key}>
            {gap > 0 && <div className="gap" style={{ height: gap }} />}
            <LineRow
              session={session}
              picture={picture}
              line={line}
              index={index}
              current={index === current}
              startsRegion={line.parent !== lines[index - 1]?.parent && byKey(session.entries).has(line.parent ?? "")}
              measure={rows.measureElement}
            />
          </Fragment>
        );
      })}
      <div className="gap" style={{ height: rows.getTotalSize() - (shown.at(-1)?.end ?? 0) }} />
    </div>
  );
}
