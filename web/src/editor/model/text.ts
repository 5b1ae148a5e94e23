/** How words make a line, in any script. The server's `text.rs` has the same rules. */

/** Offsets in a line's text. */
export interface Span {
  start: number;
  end: number;
}

const RIGHT_TO_LEFT =
  /^[^\p{L}\u200e\u200f]*(?:\u200f|(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}])/u;
const UNSPACED =
  /[\u3001-\u30ff\uff01-\uff9f\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}\p{sc=Yi}]/u;
/** Unicode allows no break between two characters of one of these. */
const UNBROKEN = [
  /[\p{sc=Katakana}\u30fc\uff70]/u,
  /[\p{sc=Latin}\p{sc=Tibetan}\p{sc=Yi}\p{Nd}]/u,
];

/** Goes by the first letter. */
export function isRightToLeft(text: string): boolean {
  return RIGHT_TO_LEFT.test(text);
}

/** Whether it has writing that puts no spaces between words. */
export function hasUnspaced(text: string): boolean {
  return UNSPACED.test(text);
}

export function characters(text: string): number {
  return Array.from(text).length;
}

export function indentation(text: string): string {
  return /^[\t\p{Zs}]*(?=\S)/u.exec(text)?.[0] ?? "";
}

/** What stands between two words: a space, or nothing next to an unspaced script. */
export function separator(before: string, after: string): string {
  const [last, [first]] = [Array.from(before.slice(-2)).at(-1), after];
  return last && first && !hasUnspaced(last + first) ? " " : "";
}

export function tokens(text: string): Span[] {
  return Array.from(text.matchAll(/\S+/g), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
  }));
}

/** The words of a line. Unspaced writing is cut where Unicode allows, which is mostly between characters. */
export function wordsOfText(text: string): Span[] {
  return tokens(text).flatMap((token) => {
    const run = text.slice(token.start, token.end);
    if (!hasUnspaced(run)) return token;
    const starts = [token.start];
    let previous = "";
    for (const { 0: letter, index } of run.matchAll(/\P{M}/gu)) {
      if (
        /[\p{L}\p{N}]/u.test(letter) &&
        index > 0 &&
        !separator(run.slice(0, index), letter) &&
        !UNBROKEN.some((kind) => kind.test(previous) && kind.test(letter))
      )
        starts.push(token.start + index);
      previous = letter;
    }
    return starts.map((start, at) => ({
      start,
      end: starts[at + 1] ?? token.end,
    }));
  });
}
