/** Splits a line in two. The server's `split.rs` has the same rules. */
import { aligned } from "./align";
import {
  withConfidence,
  withNewKey,
  withNotes,
  withParent,
  withText,
} from "./amending";
import type { Annotation, Canvas } from "./annotation";
import { divide, extent, flowOf, slice } from "./flow";
import { around, type Box, union } from "./geometry";
import { clipped } from "./outline";
import type { MarkedText } from "./marks";
import type { Entry } from "./page";
import { piecesOf } from "./pieces";
import { withShape } from "./target";
import { type Span, wordsOfText } from "./text";
import { isBlank, wordSpans } from "./words";

/** One word of a line's text, with its annotation if the line has word boxes. */
interface Part extends Span {
  box: Box;
  word?: Annotation;
}

export function partsOf(line: Entry): Part[] {
  const located = wordSpans(line);
  if (located.length)
    return located.map((span) => ({ ...span, box: span.word.box }));
  const spans = wordsOfText(line.text);
  const boxes = divide(flowOf(line), line.box, line.text, spans);
  return spans.map((span, at) => ({ ...span, box: boxes[at] ?? line.box }));
}

function cutPart(
  line: Entry,
  { start, end, box, word }: Part,
  offset: number,
  canvas: Canvas,
): Part[] {
  const halves = [
    { start, end: start + line.text.slice(start, offset).trimEnd().length },
    { start: end - line.text.slice(offset, end).trimStart().length, end },
  ];
  const boxes = divide(flowOf(line), box, line.text, halves);
  return halves.map((span, side) => {
    const part = { ...span, box: boxes[side] ?? box };
    if (!word) return part;
    const shaped = withShape(
      side ? withNewKey(word, canvas) : word,
      { box: part.box },
      canvas,
    );
    return {
      ...part,
      word: withConfidence(
        withText(shaped, line.text.slice(span.start, span.end)),
        undefined,
      ),
    };
  });
}

/** A line cut down to the room of some of its words. Its confidence was about the whole. */
export function narrowed(
  line: Entry,
  boxes: readonly Box[],
  canvas: Canvas,
): Entry {
  const [box, flow] = [union(boxes), flowOf(line)];
  // A baseline often runs just under the words' boxes, so it is cut only along the line.
  const reach = line.baseline
    ? union([around(line.baseline), line.box])
    : line.box;
  const shape = {
    box,
    outline: clipped(line.outline, box, true),
    baseline: clipped(
      line.baseline,
      slice(flow, reach, extent(flow, box)),
      false,
    ),
  };
  return withConfidence(withShape(line, shape, canvas), undefined);
}

/**
 * The two lines that a cut at `offset` of the text leaves, even if that is inside a word. Without an offset, each gets
 * half of the words. Nothing if one would be empty.
 */
export function halvesOf(
  typed: Entry,
  offset: number | undefined,
  canvas: Canvas,
): [Entry, Entry] | undefined {
  const line = aligned(typed, canvas);
  const parts = partsOf(line).flatMap((part) =>
    offset && part.start < offset && offset < part.end
      ? cutPart(line, part, offset, canvas)
      : part,
  );
  const at =
    offset === undefined
      ? parts.length >> 1
      : parts.filter(({ start }) => start < offset).length;
  const [last, next] = [parts[at - 1], parts[at]];
  if (!last || !next) return undefined;
  const [head, tail] = piecesOf(line, [
    { start: 0, end: last.end },
    { start: next.start, end: line.text.length },
  ]) as [MarkedText, MarkedText];
  const half = ({ text, marks }: MarkedText, own: Part[]): Entry => ({
    ...withText(
      narrowed(
        line,
        own.map(({ box }) => box),
        canvas,
      ),
      text,
      marks,
    ),
    words: own.flatMap(({ word }) => word ?? []),
  });
  const first = half(head, parts.slice(0, at));
  const second = withNewKey(withNotes(half(tail, parts.slice(at)), []), canvas);
  return [
    { ...first, words: [...first.words, ...line.words.filter(isBlank)] },
    {
      ...second,
      words: second.words.map((word) => withParent(word, second.key)),
    },
  ];
}
