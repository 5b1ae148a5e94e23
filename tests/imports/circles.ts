/** One module's use of another. Both are paths from a common root, as in `["store", "jobs", "attempts"]`. */
export interface Import {
  from: string[];
  to: string[];
  /** For the reader: who uses what. */
  example: string;
}

export interface Circle {
  /** As in `store: jobs, pages`. */
  name: string;
  /** One import for each pair of its members. */
  examples: string[];
}

/**
 * The groups of siblings that reach each other. What a module's descendants import counts as its own. A module may
 * use its parent and its children freely.
 */
export function circles(imports: Import[]): Circle[] {
  const uses = new Map<string, Map<string, string>>();
  for (const { from, to, example } of imports) {
    const depth = from.findIndex((name, at) => name !== to[at]);
    if (depth < 0 || depth >= to.length) continue;
    const [user, used] = [from, to].map((path) =>
      path.slice(0, depth + 1).join("/"),
    );
    uses.set(user, (uses.get(user) ?? new Map()).set(used, example));
  }
  const reached = (start: string): Set<string> => {
    const found = new Set(uses.get(start)?.keys());
    for (const next of found)
      for (const further of uses.get(next)?.keys() ?? []) found.add(further);
    return found;
  };
  return [...uses.keys()].sort().flatMap((first) => {
    const members = [...reached(first)]
      .filter((other) => reached(other).has(first))
      .sort();
    if (members[0] !== first) return [];
    const parent = first.slice(0, first.lastIndexOf("/"));
    const names = members.map((member) => member.slice(parent.length + 1));
    const examples = members.flatMap((user) =>
      members.flatMap((used) => uses.get(user)?.get(used) ?? []),
    );
    return { name: `${parent}: ${names.join(", ")}`, examples };
  });
}
