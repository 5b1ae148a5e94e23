import {
  defaultRangeExtractor,
  type Range,
  useVirtualizer,
  type VirtualItem,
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
import type { Editing } from "../command";
import { runsLeftward } from "../model/grid";
import { indexOfRow, type Row } from "../model/rows";
import { byKey, cached, type Entries, linesOf } from "../model/page";
import type { Picture } from "../scan/picture";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { columnStyle } from "./columns";
import { LineRow } from "./LineRow";
import { scrollAcross, scrollToShow } from "./scrolling";
import { TableHead } from "./TableHead";
import { TableRow } from "./TableRow";

const ROW_HEIGHT = 34;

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

/** The names of a table's columns are drawn with any of its rows. */
function withNames(rows: readonly Row[], indexes: number[]): number[] {
  const all = indexes.flatMap((index) => {
    const row = rows[index];
    return row?.kind === "cells" ? [index - row.row - 1, index] : index;
  });
  return [...new Set(all)].sort((one, other) => one - other);
}

/** Draws only the lines in sight, and always the current one, which holds the caret. */
export function Lines({
  editing,
  picture,
}: {
  editing: Editing;
  picture: Promise<Picture>;
}): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { session } = editing;
  const all = useStore(session, (view) => view.rows);
  const entry = useStore(session, () => session.entry);
  const key = entry?.key;
  const current = indexOfRow(all, entry);
  const rows = useVirtualizer({
    count: all.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => all[index]?.key ?? index, [all]),
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    useFlushSync: false,
    rangeExtractor: useCallback(
      (range: Range) =>
        withNames(all, [...defaultRangeExtractor(range), Math.max(current, 0)]),
      [all, current],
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
        const { selected, wantsFocus, rows: now } = session.state;
        const moves =
          selected?.key !== key ||
          (now !== all && indexOfRow(now, session.entry) !== current);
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
    [session, key, current, all],
  );
  useLayoutEffect(() => {
    const [view, input, top] = [
      scroller.current,
      inputOf(scroller.current, key),
      pinned.current,
    ];
    pinned.current = undefined;
    if (!view || !input) return;
    view.scrollBy(
      scrollAcross(input, view),
      top === undefined
        ? scrollToShow(input, view)
        : input.getBoundingClientRect().top - top,
    );
  }, [key, current]);

  // A panel that opens, or a tablet that is turned, must not hide the line that is being typed.
  useEffect(() => {
    const view = scroller.current;
    if (!view) return undefined;
    const observer = new ResizeObserver(() => {
      const input = view.querySelector("textarea:focus");
      if (input) view.scrollBy(0, scrollToShow(input, view));
    });
    observer.observe(view);
    return () => observer.disconnect();
  }, []);

  const style = { "--measure": useMeasure(session) } as CSSProperties;
  const shown = rows.getVirtualItems();
  const { lines } = session.state;

  function draw(
    { index: position, start }: VirtualItem,
    at: number,
  ): ReactNode {
    const row = all[position];
    const gap = start - (shown[at - 1]?.end ?? 0);
    const shared = { position, measure: rows.measureElement };
    return (
      <Fragment key={row?.key}>
        {gap > 0 && <div className="gap" style={{ height: gap }} />}
        {row?.kind === "line" && (
          <LineRow
            {...shared}
            session={session}
            picture={picture}
            line={row.line}
            index={row.index}
            current={position === current}
            startsRegion={
              row.line.parent !== lines[row.index - 1]?.parent &&
              byKey(session.entries).has(row.line.parent ?? "")
            }
          />
        )}
        {row?.kind === "names" && (
          <TableHead {...shared} editing={editing} table={row.table} />
        )}
        {row?.kind === "cells" && (
          <TableRow
            {...shared}
            session={session}
            picture={picture}
            table={row.table}
            row={row.row}
            lines={row.lines}
            current={position === current ? entry : undefined}
          />
        )}
      </Fragment>
    );
  }

  const drawn = shown.map(draw);
  const tables = shown.map(({ index }) => {
    const row = all[index];
    return row?.kind === "line" ? undefined : row?.table;
  });
  return (
    <div
      ref={scroller}
      className="lines"
      style={style}
      tabIndex={current < 0 ? 0 : undefined}
    >
      {tables.map((table, at) =>
        table
          ? table !== tables[at - 1] && (
              <div
                key={table.key}
                className="grid"
                role="group"
                aria-label="Table"
                dir={runsLeftward(table.grid) ? "rtl" : undefined}
                style={columnStyle(session.entries, table)}
              >
                {drawn.slice(at, tables.lastIndexOf(table) + 1)}
              </div>
            )
          : drawn[at],
      )}
      <div
        className="gap"
        style={{ height: rows.getTotalSize() - (shown.at(-1)?.end ?? 0) }}
      />
    </div>
  );
}
