import { overlap, SAME_LINE } from "./geometry";
import { reordered } from "./order";
import { byKey, type Entries, type Entry, keysOf } from "./page";

/** The lines, with those that a job has reported and that the page does not have yet. */
export function withArriving(
  lines: Entries,
  arriving: Entries,
  base: Entries,
): Entries {
  const known = (line: Entry): boolean =>
    byKey(lines).has(line.key) || byKey(base).has(line.key);
  const fresh = arriving.filter(
    (line) =>
      !known(line) &&
      !lines.some(({ box }) => overlap(box, line.box) >= SAME_LINE),
  );
  if (!fresh.length) return lines;
  const order = reordered(keysOf(lines), {
    before: [],
    after: keysOf(arriving),
  });
  return order.flatMap(
    (key) => byKey(lines).get(key) ?? byKey(fresh).get(key) ?? [],
  );
}
