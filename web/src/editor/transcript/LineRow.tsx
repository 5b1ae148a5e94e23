import {
  memo,
  type ReactNode,
  useCallback,
  useEffect,
  useLayoutEffect,
  useRef,
} from "react";
import { isTouched } from "../model/draft";
import { spansOf } from "../model/find";
import { byKey, type Entry } from "../model/page";
import type { Span } from "../model/text";
import { carriedOffset, doubtfulSpans } from "../model/words";
import { RegionTypeSelect } from "../RegionTypeSelect";
import type { Picture } from "../scan/picture";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { LineImage } from "./LineImage";
import { onLineKey } from "./lineKeys";

interface LineRowProps {
  session: Session;
  picture: Promise<Picture>;
  line: Entry;
  index: number;
  current: boolean;
  startsRegion: boolean;
  measure: (element: HTMLElement | null) => void;
}

/** The text again, invisible, behind the input: it carries the shading and gives the input its height. */
function Shading({
  line: { text, direction },
  layers,
}: {
  line: Entry;
  layers: Record<string, readonly Span[]>;
}): ReactNode {
  const cuts = [
    ...new Set([
      0,
      text.length,
      ...Object.values(layers)
        .flat()
        .flatMap(({ start, end }) => [start, end]),
    ]),
  ].sort((one, other) => one - other);
  const pieces = cuts.slice(1).map((end, at) => {
    const start = cuts[at] ?? 0;
    const kind = Object.keys(layers).find((name) =>
      layers[name]?.some((span) => span.start <= start && end <= span.end),
    );
    return kind ? (
      <mark key={start} className={kind}>
        {text.slice(start, end)}
      </mark>
    ) : (
      text.slice(start, end)
    );
  });
  return (
    <div className="shading" dir={direction ?? "auto"} aria-hidden>
      {pieces}
    </div>
  );
}

export const LineRow = memo(function LineRow({
  session,
  picture,
  line,
  index,
  current,
  startsRegion,
  measure,
}: LineRowProps): ReactNode {
  const input = useRef<HTMLTextAreaElement>(null);
  const touched = useStore(
    session.page,
    ({ draft }) =>
      byKey(draft.entries).has(line.key) && isTouched(line, draft.base.entries),
  );
  const conflict = useStore(session.page, ({ draft }) =>
    draft.conflicts.has(line.key),
  );
  const preview = useStore(
    session.jobs,
    ({ arriving }) => byKey(arriving).get(line.key)?.text,
  );
  const pattern = useStore(session, (view) => view.pattern);
  const caret = useStore(session, (view) =>
    current && view.pattern ? view.caret : undefined,
  );
  const wantsFocus = useStore(session, (view) => current && view.wantsFocus);

  const composing = useRef(false);
  const compose = useCallback(
    (now: boolean): void => {
      if (now === composing.current) return;
      composing.current = now;
      session.page.dispatch({ type: "compose", composing: now });
    },
    [session],
  );
  useEffect(() => () => compose(false), [compose]);

  // The input owns its value while someone types, so that nothing disturbs an input method or moves the caret.
  useLayoutEffect(() => {
    const element = input.current;
    if (!element || element.value === line.text) return;
    const { value, selectionStart, selectionEnd } = element;
    element.value = line.text;
    // That has cancelled any composition, for which not every browser sends an event.
    compose(false);
    if (element === document.activeElement) {
      element.setSelectionRange(
        carriedOffset(selectionStart, value, line.text),
        carriedOffset(selectionEnd, value, line.text),
      );
    }
  });

  useLayoutEffect(() => {
    if (!wantsFocus) return;
    const { start, end } = session.state.caret;
    input.current?.setSelectionRange(start, end);
    input.current?.focus({ preventScroll: true });
    session.set({ wantsFocus: false });
  }, [session, wantsFocus]);

  function noteCaret({
    selectionStart: start,
    selectionEnd: end,
  }: HTMLTextAreaElement): void {
    const view = session.state;
    if (view.wantsFocus && view.selected) return;
    if (view.selected?.key !== line.key || view.selected.word)
      session.select({ key: line.key }, { start, end });
    else if (view.caret.start !== start || view.caret.end !== end)
      session.set({ caret: { start, end } });
  }

  const found = spansOf(line.text, pattern);
  const chosen = found.filter(
    ({ start, end }) => start === caret?.start && end === caret.end,
  );
  const state = conflict ? "conflict" : touched ? "touched" : undefined;
  const note = conflict
    ? "A colleague changed this line too"
    : touched
      ? "Edited by a person"
      : undefined;
  return (
    <div ref={measure} data-index={index}>
      {startsRegion && (
        <div className="region-label">
          <RegionTypeSelect session={session} entry={line} tabIndex={-1} />
        </div>
      )}
      <div
        className="line"
        data-current={current || undefined}
        data-state={state}
      >
        {current && (
          <LineImage session={session} line={line} picture={picture} />
        )}
        <span className="number" title={note} aria-hidden>
          {index + 1}
        </span>
        <div className="text">
          <Shading
            line={line}
            layers={{ chosen, found, doubtful: doubtfulSpans(line, touched) }}
          />
          <textarea
            ref={input}
            data-key={line.key}
            aria-label={`Line ${index + 1}`}
            aria-description={note}
            tabIndex={current ? 0 : -1}
            rows={1}
            dir={line.direction ?? "auto"}
            enterKeyHint="next"
            readOnly={!session.rights.edit}
            placeholder={
              preview === undefined ? "Empty line" : preview || "Reading…"
            }
            spellCheck={false}
            autoCapitalize="off"
            autoCorrect="off"
            autoComplete="off"
            onFocus={({ currentTarget }) => noteCaret(currentTarget)}
            onSelect={({ currentTarget }) => noteCaret(currentTarget)}
            onBlur={() => compose(false)}
            onCompositionStart={() => compose(true)}
            onCompositionEnd={({ currentTarget }) => {
              // Some browsers report the final text only after this, and a waiting revision must not come first.
              session.type(line.key, currentTarget.value);
              compose(false);
            }}
            onInput={({ currentTarget }) => {
              session.type(line.key, currentTarget.value);
              noteCaret(currentTarget);
            }}
            onKeyDown={(event) =>
              onLineKey(event, session, line) && event.preventDefault()
            }
          />
        </div>
      </div>
    </div>
  );
});
