/** Fits a line's words to its text, keeping the box of every word that is still there. The server's `align.rs` has the same rules. */
import { withConfidence, withText } from "./amending";
import { type Annotation, type Canvas, newAnnotation } from "./annotation";
import { divide, extent, type Flow, flowOf, opposes, slice } from "./flow";
import { type Box, union } from "./geometry";
import type { Entry } from "./page";
import { common } from "./subsequence";
import { withShape } from "./target";
import { characters, type Span, wordsOfText } from "./text";
import { isBlank, wordsSpellText } from "./words";

type Words = readonly Annotation[];

/** The most pieces that one existing word is looked for in. */
const LONGEST_WORD = 8;
/** Letters take at least the line's height divided by this. */
const NARROWEST_LETTER = 6;

/** The line as a save would store it: if it has words, they spell its text. */
export function aligned(line: Entry, canvas: Canvas): Entry {
  return wordsSpellText(line) || line.words.every(isBlank)
    ? line
    : withWordBoxes(line, canvas);
}

/** Gives the line words that spell its text. */
export function withWordBoxes(line: Entry, canvas: Canvas): Entry {
  const spans = cut(line);
  const texts = spans.map(({ start, end }) => line.text.slice(start, end));
  const words = line.words.filter((word) => !isBlank(word));
  const matches = (): [number, number][] =>
    common(
      words.map(({ text }) => text),
      texts,
    );
  const [first, last] = [words[0], words.at(-1)];
  // Text of the other direction was typed over the words, so its first word stands on the last one's ink.
  if (
    first &&
    last &&
    opposes(flowOf(line), first.box, last.box) &&
    2 * matches().length < texts.length
  )
    words.reverse();

  const fitted: Annotation[] = [];
  let [fromOld, fromNew] = [0, 0];
  for (const [old, fresh] of [
    ...matches(),
    [words.length, spans.length] as const,
  ]) {
    const replaced = words.slice(fromOld, old);
    let wanted = spans.slice(fromNew, fresh);
    const [head, tail] = [wanted[0], wanted.at(-1)];
    // Unspaced text that replaces one word stays one word.
    if (
      replaced.length === 1 &&
      head &&
      tail &&
      wanted.slice(1).every(({ start }, at) => start === wanted[at]?.end)
    )
      wanted = [{ start: head.start, end: tail.end }];
    fitted.push(
      ...replace(
        line,
        replaced,
        wanted,
        [words[fromOld - 1]?.box, words[old]?.box],
        canvas,
      ),
      ...words.slice(old, old + 1),
    );
    [fromOld, fromNew] = [old + 1, fresh + 1];
  }
  // A box that is drawn but not yet filled in is somebody's work.
  return { ...line, words: [...fitted, ...line.words.filter(isBlank)] };
}

/** An existing word stays whole, though it hold a space or several ideographs. */
function cut({ text, words }: Entry): Span[] {
  const known = new Set(words.map((word) => word.text));
  const spans: Span[] = [];
  for (const rest = wordsOfText(text); rest[0];) {
    const { start } = rest[0];
    const last = rest
      .slice(0, LONGEST_WORD)
      .findLastIndex(({ end }) => known.has(text.slice(start, end)));
    spans.push({
      start,
      end: rest.splice(0, Math.max(last, 0) + 1).at(-1)?.end ?? start,
    });
  }
  return spans;
}

function replace(
  line: Entry,
  old: Words,
  spans: readonly Span[],
  neighbours: (Box | undefined)[],
  canvas: Canvas,
): Words {
  const flow = flowOf(line);
  const texts = spans.map(({ start, end }) => line.text.slice(start, end));
  const retext = (word: Annotation, at: number): Annotation =>
    withConfidence(withText(word, texts[at] ?? ""), undefined);
  const length = characters(texts.join(""));
  const boxes = old.map(({ box }) => box);
  const ink = old.length ? extent(flow, union(boxes)) : undefined;
  // Much more text has replaced words whose ink cannot hold it, as when an engine saw only a speck of the line.
  const cramped =
    !ink ||
    (length > 2 * characters(old.map(({ text }) => text).join("")) &&
      (ink.end - ink.start) * NARROWEST_LETTER <
        length * (flow === "downward" ? line.box.w : line.box.h));
  if (!spans.length) return [];
  if (old.length === spans.length && !cramped) return old.map(retext);
  const room = union(
    cramped ? [...boxes, roomBetween(line, flow, neighbours, length)] : boxes,
  );
  return divide(flow, room, line.text, spans).map((box, at) => {
    const word = old[at];
    return retext(
      word
        ? withShape(word, { box }, canvas)
        : newAnnotation("word", box, canvas, line.key),
      at,
    );
  });
}

/** The gap for inserted words. If it is too narrow for their share of the line, they overlap their neighbours. */
function roomBetween(
  line: Entry,
  flow: Flow,
  neighbours: (Box | undefined)[],
  length: number,
): Box {
  const [before, after] =
    flow === "leftward" ? neighbours.toReversed() : neighbours;
  const whole = extent(flow, line.box);
  const start = before ? extent(flow, before).end : whole.start;
  const end = after ? extent(flow, after).start : whole.end;
  const share = Math.floor(
    ((whole.end - whole.start) * length) / Math.max(characters(line.text), 1),
  );
  const lacking = Math.max((share >> 1) - Math.max(end - start, 0), 0) >> 1;
  return slice(flow, line.box, {
    start: Math.min(start, end) - lacking,
    end: Math.max(start, end) + lacking,
  });
}
