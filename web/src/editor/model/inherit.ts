/** What a joined line keeps of the annotations that went into it. The server's `join.rs` has the same rules. */
import { type Annotation, readAnnotation } from "./annotation";
import type { Size } from "./geometry";
import { listed, members, membersOf, objectOf, withFirst } from "./json";
import { isTranscription } from "./spellings";
import { selectorKind, selectorsOf } from "./target";

type Members = Map<string, string>;

/** An object with more properties than this takes in no others, which keeps a join linear. */
const MOST_PROPERTIES = 256;
const UNDERSTOOD = [
  "id",
  "textGranularity",
  "body",
  "bodyValue",
  "target",
  "parent",
  "confidence",
  "writtenBy",
  "modelReading",
  "joined",
  "marks",
  "markedText",
  "privateNotes",
  "cellPoint",
];

/** Adds the members of `other` that `own` lacks, and returns those that it has with another value. */
function absorb(
  own: Members | undefined,
  other: Members | undefined,
  understood: string[],
): Members {
  const clashes: Members = new Map();
  for (const [name, value] of other ?? []) {
    if (understood.includes(name)) continue;
    if (own && own.size < MOST_PROPERTIES && !own.has(name))
      own.set(name, value);
    else if (own?.get(name) !== value) clashes.set(name, value);
  }
  return clashes;
}

/** The same, into the first of the values under `name` that fits. */
function absorbInto(
  holder: Members | undefined,
  name: string,
  fits: (json: string) => boolean,
  other: string | undefined,
  understood: string[],
): Members {
  const values = listed(holder?.get(name));
  const at = values.findIndex(fits);
  const own = membersOf(values[at]);
  const clashes = absorb(own, membersOf(other), understood);
  if (own) {
    const all = values.with(at, objectOf(own)).join(",");
    holder?.set(name, holder.get(name)?.startsWith("[") ? `[${all}]` : all);
  }
  return clashes;
}

function append(
  holder: Members | undefined,
  name: string,
  values: string[],
): void {
  if (values.length)
    holder?.set(
      name,
      `[${[...new Set([...listed(holder.get(name)), ...values])].join(",")}]`,
    );
}

/** Moves what Scribe does not understand from `others` to the heir. Values that clash with its own go under `joined`. */
export function inheriting(
  annotation: Annotation,
  others: readonly Annotation[],
  canvas: Size,
): Annotation {
  const heir = members(annotation.json);
  const target = membersOf(listed(heir.get("target"))[0]);
  const isText = (body: string): boolean => isTranscription(JSON.parse(body));
  const [joined, bodies, selectors]: [string[], string[], string[]] = [
    [],
    [],
    [],
  ];
  for (const other of others.map(({ json }) => members(json))) {
    joined.push(...listed(other.get("joined")));
    const own = listed(other.get("body"));
    const text = own.find(isText);
    bodies.push(...own.filter((body) => body !== text));
    const otherTarget = membersOf(listed(other.get("target"))[0]);
    const leftover = absorb(heir, other, UNDERSTOOD);
    const note = (name: string, clashes: Members): unknown =>
      clashes.size && leftover.set(name, objectOf(clashes));
    note(
      "body",
      absorbInto(heir, "body", isText, text, ["value", "textDirection"]),
    );
    for (const selector of selectorsOf(otherTarget)) {
      const kind = selectorKind(selector);
      if (!kind) selectors.push(selector);
      else
        note(
          "selector",
          absorbInto(
            target,
            "selector",
            (one) => selectorKind(one) === kind,
            selector,
            ["type", "value"],
          ),
        );
    }
    note(
      "target",
      absorb(target, otherTarget, ["id", "type", "source", "selector"]),
    );
    if (leftover.size) joined.push(objectOf(leftover));
  }
  append(target, "selector", selectors);
  if (target)
    heir.set(
      "target",
      withFirst(heir.get("target"), () => objectOf(target)),
    );
  append(heir, "body", bodies);
  append(heir, "joined", joined);
  append(
    heir,
    "privateNotes",
    others.flatMap(({ notes }) => notes.map((note) => JSON.stringify(note))),
  );
  return readAnnotation(objectOf(heir), canvas);
}
