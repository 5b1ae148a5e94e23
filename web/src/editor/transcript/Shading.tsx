import type { ReactNode } from "react";
import { isOwnTag } from "../markTypes";
import type { Mark } from "../model/marks";
import type { Entry } from "../model/page";
import { type Span, tokens } from "../model/text";

/** What is written small above a mark. */
export function labelOf({ type, value, continues }: Mark): string | undefined {
  if (continues) return undefined;
  if (isOwnTag(type)) return type;
  return ["abbreviation", "error", "date"].includes(type) ? value : undefined;
}

/** Each mark has an element of its own, so that the looks of several add up. None may take any room. */
function Piece({
  line: { text, marks },
  start,
  end,
}: { line: Entry } & Span): ReactNode {
  const letters = text.slice(start, end);
  const covering = marks.filter(
    (mark) => mark.start <= start && end <= mark.end,
  );
  return covering.reduceRight<ReactNode>(
    (inner, mark) => (
      <span
        data-mark={isOwnTag(mark.type) ? "own" : mark.type}
        data-starts={mark.start === start || undefined}
        data-ends={mark.end === end || undefined}
      >
        {inner}
      </span>
    ),
    covering.some(
      ({ type }) => type === "superscript" || type === "subscript",
    ) ? (
      <span
        className={
          covering.some(({ type }) => type === "subscript")
            ? "small low"
            : "small"
        }
        data-letters={letters}
      >
        <span>{letters}</span>
      </span>
    ) : (
      letters
    ),
  );
}

/** The text again, behind the input and with the same layout. It carries the shading and the marks, and gives the input its height. */
export function Shading({
  line,
  layers,
}: {
  line: Entry;
  layers: Record<string, readonly Span[]>;
}): ReactNode {
  const { text, direction, marks } = line;
  const spans = [...Object.values(layers).flat(), ...marks];
  // Small letters are drawn apart from the text, and could not follow it round the end of a row.
  if (marks.some(({ type }) => type.endsWith("script")))
    spans.push(...tokens(text));
  const cuts = [
    ...new Set([
      0,
      text.length,
      ...spans.flatMap(({ start, end }) => [start, end]),
    ]),
  ].sort((one, other) => one - other);
  const pieces = cuts.map((start, at) => {
    const end = cuts[at + 1];
    const starting = marks.filter((mark) => mark.start === start);
    const label = starting.flatMap((mark) => labelOf(mark) ?? []).join(" · ");
    const kind =
      end &&
      Object.keys(layers).find((name) =>
        layers[name]?.some((span) => span.start <= start && end <= span.end),
      );
    const piece = end && <Piece line={line} start={start} end={end} />;
    return (
      <span
        key={start}
        data-label={label || undefined}
        data-gap={starting.some((mark) => mark.end === start) || undefined}
      >
        {kind ? <mark className={kind}>{piece}</mark> : piece}
      </span>
    );
  });
  return (
    <div className="shading" dir={direction ?? "auto"} aria-hidden>
      {pieces}
    </div>
  );
}
