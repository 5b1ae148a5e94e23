/** Which of a preview's matches are to be replaced. */
import type {
  MatchedLine,
  MatchedPage,
  TextMatch,
} from "../../gen/scribe/v1/edition_pb";

export interface Found {
  page: MatchedPage;
  line: MatchedLine;
  match: TextMatch;
}

export function matchesOf(pages: readonly MatchedPage[]): Found[] {
  return pages.flatMap((page) =>
    page.lines.flatMap((line) =>
      line.matches.map((match) => ({ page, line, match })),
    ),
  );
}

/** Without the unticked matches, and without the lines and pages that are left with none. */
export function chosenOf(
  pages: readonly MatchedPage[],
  unticked: ReadonlySet<TextMatch>,
): MatchedPage[] {
  return pages
    .map((page) => ({
      ...page,
      lines: page.lines
        .map((line) => ({
          ...line,
          matches: line.matches.filter((match) => !unticked.has(match)),
        }))
        .filter(({ matches }) => matches.length),
    }))
    .filter(({ lines }) => lines.length);
}

/** The match, with a little of the line on either side. */
export function excerptOf(
  { line, match: { start, end } }: Found,
  reach: number,
): [string, string, string] {
  const letters = Array.from(line.text);
  return [
    (start > reach ? "…" : "") +
      letters.slice(Math.max(start - reach, 0), start).join(""),
    letters.slice(start, end).join(""),
    letters.slice(end, end + reach).join("") +
      (end + reach < letters.length ? "…" : ""),
  ];
}
