/**
 * Edits JSON as text. Whatever is not edited keeps its bytes, so unknown properties, the order of keys and numbers
 * that a JavaScript number cannot hold all survive. The input is the server's, and so is valid.
 */

export type Path = readonly (string | number)[];

function endOfString(json: string, start: number): number {
  for (
    let end = json.indexOf('"', start + 1);
    end > 0;
    end = json.indexOf('"', end + 1)
  ) {
    let slashes = 0;
    while (json[end - 1 - slashes] === "\\") slashes++;
    if (slashes % 2 === 0) return end;
  }
  return json.length;
}

/** The text of an array's elements, or of an object's `"key":value` pairs. */
export function elements(json: string): string[] {
  const found: string[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at);
    else if (character === "{" || character === "[") {
      if (++depth === 1) start = at + 1;
    } else if (
      character === ","
        ? depth === 1
        : (character === "}" || character === "]") && --depth === 0
    ) {
      const element = json.slice(start, at).trim();
      if (element) found.push(element);
      start = at + 1;
    }
  }
  return found;
}

/** JSON-LD lets one value stand for a list of one. */
export function listed(json: string | undefined): string[] {
  if (json === undefined) return [];
  return json.startsWith("[") ? elements(json) : [json];
}

/** Changes the first of such a list, and keeps its spelling. */
export function withFirst(
  json: string | undefined,
  change: (old: string | undefined) => string,
): string {
  return json?.startsWith("[") ? update(json, [0], change) : change(json);
}

/** Nothing if it is not an object. */
export function membersOf(
  json: string | undefined,
): Map<string, string> | undefined {
  return json?.startsWith("{") ? members(json) : undefined;
}

export function members(json: string): Map<string, string> {
  return new Map(
    elements(json).map((pair) => {
      const end = endOfString(pair, 0) + 1;
      return [
        JSON.parse(pair.slice(0, end)) as string,
        pair.slice(pair.indexOf(":", end) + 1).trim(),
      ];
    }),
  );
}

export function objectOf(pairs: ReadonlyMap<string, string>): string {
  return `{${[...pairs].map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(",")}}`;
}

/** Replaces the JSON text at `path` with what `change` makes of it. `undefined` is an absent value. */
export function update(
  json: string,
  [step, ...rest]: Path,
  change: (old: string | undefined) => string | undefined,
): string {
  const next = (old: string | undefined): string | undefined =>
    rest.length ? update(old ?? "{}", rest, change) : change(old);
  if (typeof step === "number") {
    const list: (string | undefined)[] = elements(json);
    list[step] = next(list[step]);
    return `[${list.filter((element) => element !== undefined).join(",")}]`;
  }
  if (step === undefined) return json;
  const pairs = members(json);
  const value = next(pairs.get(step));
  if (value === undefined) pairs.delete(step);
  else pairs.set(step, value);
  return objectOf(pairs);
}

export function set(
  json: string,
  path: Path,
  value: string | number | object | undefined,
): string {
  return update(json, path, () => JSON.stringify(value));
}

/** Takes what `mine` changed of `old`, and the rest from `theirs`, down to the members of objects in lists. */
export function mergedJson(
  old: string | undefined,
  mine: string | undefined,
  theirs: string | undefined,
): string | undefined {
  if (mine === old) return theirs;
  if (theirs === old) return mine;
  const sides = [old, mine, theirs];
  const [a, b, c] = sides.map(membersOf);
  if (a && b && c) {
    const pairs = [...new Set([...c.keys(), ...b.keys()])].flatMap((name) => {
      const value = mergedJson(a.get(name), b.get(name), c.get(name));
      return value === undefined ? [] : [[name, value] as const];
    });
    return objectOf(new Map(pairs));
  }
  if (!sides.every((side) => side?.startsWith("["))) return mine;
  const [x = [], y = [], z = []] = sides.map(listed);
  if (x.length !== y.length) return mine;
  return `[${z.flatMap((value, at) => mergedJson(x[at], y[at], value) ?? []).join(",")}]`;
}
