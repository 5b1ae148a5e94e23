import type { Key } from "./annotation";
import { centre, distance, least, sharedWidth } from "./geometry";
import {
  byKey,
  type Entries,
  type Entry,
  isLine,
  keysOf,
  linesOf,
} from "./page";

export interface Reordering {
  before: readonly Key[];
  after: readonly Key[];
}

/** The most keys that kept their relative order: a longest increasing subsequence. */
export function steadyKeys({ before, after }: Reordering): Set<Key> {
  interface Run {
    key: Key;
    place: number;
    previous?: Run;
  }
  const places = new Map(before.map((key, place) => [key, place]));
  const runs: Run[] = [];
  for (const key of after) {
    const place = places.get(key);
    if (place === undefined) continue;
    let [low, high] = [0, runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((runs[middle] as Run).place < place) low = middle + 1;
      else high = middle;
    }
    runs[low] = { key, place, previous: runs[low - 1] };
  }
  const steady = new Set<Key>();
  for (let run = runs.at(-1); run; run = run.previous) steady.add(run.key);
  return steady;
}

/** Repeats one side's moves and insertions on `target`: each such key goes behind the key that it followed. */
export function reordered(
  target: readonly Key[],
  reordering: Reordering,
): Key[] {
  const steady = steadyKeys(reordering);
  const old = new Set(reordering.before);
  const present = new Set(target);
  const placed = new Set(
    reordering.after.filter(
      (key) => !steady.has(key) && (old.has(key) || !present.has(key)),
    ),
  );
  const followers = new Map<Key | undefined, Key[]>([[undefined, []]]);
  let anchor: Key | undefined;
  for (const key of reordering.after) {
    if (placed.has(key)) followers.get(anchor)?.push(key);
    else if (present.has(key)) followers.set((anchor = key), []);
  }
  const rest = target.filter((key) => !placed.has(key));
  return [
    ...(followers.get(undefined) ?? []),
    ...rest.flatMap((key) => [key, ...(followers.get(key) ?? [])]),
  ];
}

/** Puts a line where a reader would meet it: next to the nearest line of its column. */
export function placedByPosition(entries: Entries, entry: Entry): Entries {
  const middle = centre(entry.box);
  const lines = isLine(entry) ? linesOf(entries) : [];
  const column = lines.filter((line) => sharedWidth(line.box, entry.box) > 0);
  const neighbour =
    least(column, (line) => Math.abs(centre(line.box).y - middle.y)) ??
    least(lines, (line) => distance(centre(line.box), middle));
  if (!neighbour) return [...entries, entry];
  return entries.toSpliced(
    entries.indexOf(neighbour) + (middle.y < neighbour.box.y ? 0 : 1),
    0,
    entry,
  );
}

/** `target`, with the entries under `keys` as `source` has them, and where it has them. */
export function withVersions(
  target: Entries,
  source: Entries,
  keys: ReadonlySet<Key>,
): Entries {
  if (!keys.size) return target;
  const steady = steadyKeys({ before: keysOf(source), after: keysOf(target) });
  // What is put back stays with the rest of `keys`, or else goes ahead of its successor, so as to part no split's halves.
  const runs = new Map<Key, Entry[]>();
  let run: Entry[] = [];
  let joinsLast = false;
  for (const entry of source) {
    const isOwn = keys.has(entry.key);
    if (steady.has(entry.key)) {
      if (joinsLast) run = [];
      run.push(isOwn ? entry : (byKey(target).get(entry.key) ?? entry));
      runs.set(entry.key, run);
      joinsLast = isOwn;
      if (!isOwn) run = [];
    } else if (isOwn) run.push(entry);
  }
  return [
    ...target.flatMap(
      (entry) => runs.get(entry.key) ?? (keys.has(entry.key) ? [] : entry),
    ),
    ...(joinsLast ? [] : run),
  ];
}

/** Puts each follower right behind its leader. */
export function withFollowers(
  entries: Entries,
  followers: ReadonlyMap<Key, Key>,
): Entries {
  const placed = new Set(
    [...followers].flatMap(([leader, key]) =>
      byKey(entries).has(leader) ? key : [],
    ),
  );
  return entries.flatMap((first) => {
    const run: Entry[] = [];
    let entry = placed.has(first.key) ? undefined : first;
    for (; entry; entry = byKey(entries).get(followers.get(entry.key) ?? ""))
      run.push(entry);
    return run;
  });
}
