import type { Key } from "./annotation";
import { type Entries, isLine } from "./page";
import type { Span } from "./text";
import { withSplice } from "./words";

export interface Search {
  text: string;
  matchCase: boolean;
  wholeWord: boolean;
}

export interface Match extends Span {
  key: Key;
}

const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;

/** The text is taken literally, and an accent is found whether it is one character or two. */
export function patternOf({
  text,
  matchCase,
  wholeWord,
}: Search): RegExp | undefined {
  if (!text) return undefined;
  const forms = new Set([text, text.normalize("NFC"), text.normalize("NFD")]);
  const source = `(?:${[...forms].map((form) => form.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|")})`;
  return new RegExp(
    wholeWord ? `(?<!${LETTER})${source}(?!${LETTER})` : source,
    matchCase ? "gu" : "giu",
  );
}

export function spansOf(text: string, pattern: RegExp | undefined): Span[] {
  return pattern
    ? Array.from(text.matchAll(pattern), (match) => ({
        start: match.index,
        end: match.index + match[0].length,
      }))
    : [];
}

export function replacedAll(
  entries: Entries,
  pattern: RegExp,
  replacement: string,
): Entries {
  return entries.map((entry) => {
    const spans = isLine(entry) ? spansOf(entry.text, pattern) : [];
    return spans.reduceRight(
      (line, span) => withSplice(line, span, replacement),
      entry,
    );
  });
}

/** The nearest of `matches` beyond `from`, in reading order. An empty `from` is a caret, and a match may touch it. */
export function nextMatch(
  matches: readonly Match[],
  lines: Entries,
  from: Match | undefined,
  direction: -1 | 1,
): Match | undefined {
  if (!from) return matches.at(direction > 0 ? 0 : -1);
  const places = new Map(lines.map((line, place) => [line.key, place]));
  const linesAway = (match: Match): number =>
    (places.get(match.key) ?? 0) - (places.get(from.key) ?? 0);
  return direction > 0
    ? matches.find((match) => (linesAway(match) || match.start - from.end) >= 0)
    : matches.findLast(
        (match) => (linesAway(match) || match.end - from.start) <= 0,
      );
}
