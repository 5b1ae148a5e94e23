import {
  CaseSensitive,
  ChevronDown,
  ChevronUp,
  WholeWord,
  X,
} from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { Button, count, IconButton } from "../../theme";
import { isComposing } from "../keys";
import type { Direction } from "../model/edits";
import {
  type Match,
  nextMatch,
  patternOf,
  replacedAll,
  type Search,
  spansOf,
} from "../model/find";
import { asOneLine, withSplice } from "../model/words";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";

function matchesIn(session: Session, pattern: RegExp | undefined): Match[] {
  return session.state.lines.flatMap(({ key, text }) =>
    spansOf(text, pattern).map((span) => ({ key, ...span })),
  );
}

/** Selects the next match after `from`, going round at the end, and leaves the focus where it is. */
function goToMatch(
  session: Session,
  pattern: RegExp | undefined,
  direction: Direction,
  from = session.state.caret,
): void {
  const { lines } = session.state;
  const matches = matchesIn(session, pattern);
  const next =
    nextMatch(
      matches,
      lines,
      session.line && { ...from, key: session.line.key },
      direction,
    ) ?? nextMatch(matches, lines, undefined, direction);
  if (next)
    session.select({ key: next.key }, { start: next.start, end: next.end });
}

export function FindBar({ session }: { session: Session }): ReactNode {
  const { finding, caret, selected } = useStore(session, (view) => view);
  const [search, setSearch] = useState<Search>({
    text: session.line?.text.slice(caret.start, caret.end) ?? "",
    matchCase: false,
    wholeWord: false,
  });
  const [replacement, setReplacement] = useState("");
  const field = useRef<HTMLInputElement>(null);
  const pattern = useMemo(() => patternOf(search), [search]);
  const matches = matchesIn(session, pattern);
  const at = matches.findIndex(
    ({ key, start, end }) =>
      key === selected?.key && start === caret.start && end === caret.end,
  );

  useEffect(() => field.current?.select(), [finding]);
  useEffect(() => {
    const { start } = session.state.caret;
    session.set({ pattern });
    goToMatch(session, pattern, 1, { start, end: start });
    return () => session.set({ pattern: undefined });
  }, [session, pattern]);

  function replace(): void {
    const { line } = session;
    const end = caret.start + replacement.length;
    if (line && at >= 0)
      session.changeLine(line.key, (old) =>
        withSplice(old, caret, asOneLine(replacement)),
      );
    goToMatch(session, pattern, 1, at >= 0 ? { start: end, end } : caret);
  }

  function replaceAll(): void {
    if (!pattern) return;
    session.edit(replacedAll(session.entries, pattern, asOneLine(replacement)));
    session.say(
      "success",
      `Replaced ${count(matches.length, "match", "matches")}.`,
    );
  }

  const close = (): void => session.set({ finding: 0, wantsFocus: true });
  const onEnter =
    (action: (event: KeyboardEvent) => void) => (event: KeyboardEvent) =>
      event.key === "Enter" && !isComposing(event.nativeEvent) && action(event);
  const none = !matches.length;
  return (
    <div
      className="find"
      role="search"
      onKeyDown={(event) =>
        event.key === "Escape" &&
        !isComposing(event.nativeEvent) &&
        (event.preventDefault(), close())
      }
    >
      <input
        ref={field}
        className="input"
        aria-label="Find"
        placeholder="Find"
        dir="auto"
        spellCheck={false}
        value={search.text}
        onChange={(event) => setSearch({ ...search, text: event.target.value })}
        onKeyDown={onEnter(({ shiftKey }) =>
          goToMatch(session, pattern, shiftKey ? -1 : 1),
        )}
      />
      <div className="controls">
        <span className="tally muted" role="status">
          {search.text &&
            (none
              ? "No match"
              : at < 0
                ? count(matches.length, "match", "matches")
                : `${at + 1} of ${matches.length}`)}
        </span>
        <IconButton
          icon={CaseSensitive}
          label="Match case"
          aria-pressed={search.matchCase}
          onClick={() => setSearch({ ...search, matchCase: !search.matchCase })}
        />
        <IconButton
          icon={WholeWord}
          label="Whole words"
          aria-pressed={search.wholeWord}
          onClick={() => setSearch({ ...search, wholeWord: !search.wholeWord })}
        />
        <IconButton
          icon={ChevronUp}
          label="Previous match"
          keys="Shift+Enter"
          disabled={none}
          onClick={() => goToMatch(session, pattern, -1)}
        />
        <IconButton
          icon={ChevronDown}
          label="Next match"
          keys="Enter"
          disabled={none}
          onClick={() => goToMatch(session, pattern, 1)}
        />
        <IconButton icon={X} label="Close find" keys="Esc" onClick={close} />
      </div>
      {session.rights.edit && (
        <>
          <input
            className="input"
            aria-label="Replace with"
            placeholder="Replace with"
            dir="auto"
            spellCheck={false}
            value={replacement}
            onChange={(event) => setReplacement(event.target.value)}
            onKeyDown={onEnter(replace)}
          />
          <div className="controls replace">
            <Button disabled={none} onClick={replace}>
              Replace
            </Button>
            <Button disabled={none} onClick={replaceAll}>
              Replace all
            </Button>
          </div>
        </>
      )}
    </div>
  );
}
