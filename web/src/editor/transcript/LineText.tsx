import {
  memo,
  type ReactNode,
  useCallback,
  useEffect,
  useLayoutEffect,
  useRef,
} from "react";
import { detailsOnlyIn } from "../model/describing";
import { isTouched } from "../model/draft";
import { spansOf } from "../model/find";
import { byKey, type Entry } from "../model/page";
import { carriedOffset, doubtfulSpans } from "../model/words";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { onLineKey } from "./lineKeys";
import { labelOf, Shading } from "./Shading";

interface LineTextProps {
  session: Session;
  line: Entry;
  current: boolean;
  label: string;
  whenEmpty?: string;
}

export const STATES = {
  conflict: "A colleague changed this line too",
  touched: "Edited by a person",
};

export function useLineState(
  session: Session,
  line: Entry,
): keyof typeof STATES | undefined {
  return useStore(session.page, ({ draft }) => {
    if (draft.conflicts.has(line.key)) return "conflict";
    return byKey(draft.entries).has(line.key) &&
      isTouched(line, draft.base.entries)
      ? "touched"
      : undefined;
  });
}

/** The input of one line, in the list or in a cell. */
export const LineText = memo(function LineText({
  session,
  line,
  current,
  label,
  whenEmpty,
}: LineTextProps): ReactNode {
  const input = useRef<HTMLTextAreaElement>(null);
  const state = useLineState(session, line);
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

  // A line that comes into another cell, as when a colleague moves a ruling, gets a new input.
  const { key } = line;
  useLayoutEffect(() => {
    const element = input.current;
    return () => {
      if (
        element === document.activeElement &&
        session.state.selected?.key === key
      )
        session.set({ wantsFocus: true });
    };
  }, [session, key]);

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
  const description = [
    state && STATES[state],
    ...detailsOnlyIn(line, undefined),
  ]
    .filter(Boolean)
    .join("; ");
  return (
    <div
      className="text"
      data-state={state}
      data-marked={line.marks.length > 0 || undefined}
      data-labelled={line.marks.some(labelOf) || undefined}
      data-noted={line.notes.length > 0 || undefined}
    >
      <Shading
        line={line}
        layers={{ chosen, found, doubtful: doubtfulSpans(line, !!state) }}
      />
      <textarea
        ref={input}
        data-key={line.key}
        aria-label={label}
        aria-description={description || undefined}
        tabIndex={current ? 0 : -1}
        rows={1}
        dir={line.direction ?? "auto"}
        enterKeyHint="next"
        readOnly={!session.rights.edit}
        placeholder={preview === undefined ? whenEmpty : preview || "Reading…"}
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
          session.type(
            line.key,
            currentTarget.value,
            currentTarget.selectionEnd,
          );
          compose(false);
        }}
        onInput={({ currentTarget }) => {
          session.type(
            line.key,
            currentTarget.value,
            currentTarget.selectionEnd,
          );
          noteCaret(currentTarget);
        }}
        onKeyDown={(event) =>
          onLineKey(event, session, line) && event.preventDefault()
        }
      />
    </div>
  );
});
