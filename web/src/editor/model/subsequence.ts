/** Past this many pairs of changed words, none is matched. */
const MOST_PAIRS = 40_000;

/** The positions of a longest common subsequence. Among equals it is the one that the server picks. */
export function common(
  old: readonly string[],
  fresh: readonly string[],
): [number, number][] {
  const shorter = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  const pairs: [number, number][] = [];
  for (; head < shorter && old[head] === fresh[head]; head++)
    pairs.push([head, head]);
  while (tail < shorter - head && old.at(-1 - tail) === fresh.at(-1 - tail))
    tail++;
  const [a, b] = [
    old.slice(head, old.length - tail),
    fresh.slice(head, fresh.length - tail),
  ];
  if (a.length * b.length <= MOST_PAIRS) {
    const table = new Uint16Array((a.length + 1) * (b.length + 1));
    const longest = (i: number, j: number): number =>
      table[i * (b.length + 1) + j] ?? 0;
    for (let i = a.length - 1; i >= 0; i--)
      for (let j = b.length - 1; j >= 0; j--)
        table[i * (b.length + 1) + j] =
          a[i] === b[j]
            ? longest(i + 1, j + 1) + 1
            : Math.max(longest(i + 1, j), longest(i, j + 1));
    for (let i = 0, j = 0; i < a.length && j < b.length;) {
      if (a[i] === b[j]) pairs.push([head + i++, head + j++]);
      else if (longest(i + 1, j) >= longest(i, j + 1)) i++;
      else j++;
    }
  }
  for (; tail > 0; tail--) pairs.push([old.length - tail, fresh.length - tail]);
  return pairs;
}
