/** Cuts marked text into pieces and puts pieces together, for splits, joins and moves. */
import { clamp } from "./geometry";
import { type Mark, type MarkedText, meaningOf } from "./marks";
import type { Span } from "./text";

/** A mark that began ahead of the piece continues in it. The piece takes the empty gaps from `gaps.start` to before `gaps.end`. */
function pieceOf(
  { text, marks }: MarkedText,
  { start, end }: Span,
  gaps: Span = { start: 0, end: Infinity },
): MarkedText {
  return {
    text: text.slice(start, end),
    marks: marks.flatMap((mark) => {
      const own = {
        ...mark,
        start: clamp(mark.start, start, end) - start,
        end: clamp(mark.end, start, end) - start,
      };
      if (mark.start === mark.end)
        return gaps.start <= mark.start && mark.start < gaps.end ? own : [];
      if (own.start === own.end) return [];
      return text.slice(mark.start, start).trim()
        ? { ...own, continues: true }
        : own;
    }),
  };
}

/** Pieces at `spans`, which are in order and leave out only white space. An empty gap goes with the piece before it. */
export function piecesOf(
  whole: MarkedText,
  spans: readonly Span[],
): MarkedText[] {
  return spans.map((span, at) =>
    pieceOf(whole, span, {
      start: at ? span.start : 0,
      end: spans[at + 1]?.start ?? Infinity,
    }),
  );
}

export function trimmed(whole: MarkedText): MarkedText {
  const end = whole.text.trimEnd().length;
  return pieceOf(whole, { start: end - whole.text.trim().length, end });
}

/** A mark that continues one at the end of the first piece becomes one with it. */
export function appended(
  first: MarkedText,
  space: string,
  second: MarkedText,
): MarkedText {
  const offset = first.text.length + space.length;
  const marks: Mark[] = [...first.marks];
  for (const mark of second.marks) {
    const end = mark.end + offset;
    const at =
      mark.continues && !mark.start
        ? marks.findIndex(
            (one) =>
              one.end === first.text.length &&
              meaningOf(one) === meaningOf(mark),
          )
        : -1;
    const begun = marks[at];
    if (begun) marks[at] = { ...begun, end };
    else marks.push({ ...mark, start: mark.start + offset, end });
  }
  return { text: first.text + space + second.text, marks };
}
