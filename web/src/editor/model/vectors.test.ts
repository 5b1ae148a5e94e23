/** The server's tests read the same files, and `vectors.rs` says how. */
import { expect, test } from "vitest";
import bodies from "../../../../crates/document/src/page/tests/vectors/bodies.json";
import edits from "../../../../crates/document/src/page/tests/vectors/edits.json";
import { withWordBoxes } from "./align";
import { withText } from "./amending";
import { readAnnotation } from "./annotation";
import { CANVAS, retyped, snapshot } from "./fixtures";
import { withLinesJoined, withWordsJoined } from "./join";
import { byKey, type Entries, textsOf } from "./page";
import { halvesOf } from "./split";

test.each(bodies)("bodies: $name", ({ given, text, type, written }) => {
  const read = readAnnotation(JSON.stringify(given), CANVAS);
  expect([read.text, read.kind]).toEqual([text, type]);
  expect(JSON.parse(withText(read, "new").json)).toEqual(written);
});

type Row = [
  key: string,
  text: string,
  box: string,
  more?: Record<string, string | number | object>,
];

const canvas = { ...snapshot(1).canvas, width: 2000, height: 3000 };

function annotationOf([key, value, box, more = {}]: Row): object {
  const { parent, confidence, direction, note, outline, baseline } = more;
  const drawn =
    (outline ? `<polygon points="${outline}"/>` : "") +
    (baseline ? `<polyline class="baseline" points="${baseline}"/>` : "");
  const fragment = { type: "FragmentSelector", value: `xywh=${box}` };
  const svg = {
    type: "SvgSelector",
    value: `<svg xmlns="http://www.w3.org/2000/svg">${drawn}</svg>`,
  };
  return {
    id: `${canvas.pageId}/items/${key}`,
    type: "Annotation",
    motivation: "supplementing",
    textGranularity: parent ? "word" : "line",
    body: [
      {
        type: "TextualBody",
        format: "text/plain",
        value,
        textDirection: direction,
      },
      ...(note ? [{ purpose: "commenting", value: note }] : []),
    ],
    target: {
      type: "SpecificResource",
      source: canvas.id,
      selector: drawn ? [fragment, svg] : fragment,
    },
    parent,
    confidence,
    ...(more.with as object),
  };
}

function edited({
  given,
  typed,
  split,
  join,
  joinWords,
  words,
}: (typeof edits)[number]): Entries | undefined {
  const page = snapshot(1, (given as Row[]).map(annotationOf)).entries;
  const entries = typed ? retyped(page, "a", typed) : page;
  if (join) return withLinesJoined(entries, join, canvas);
  if (joinWords) return withWordsJoined(entries, joinWords, canvas);
  if (words)
    return entries.map((line) =>
      words.includes(line.key) ? withWordBoxes(line, canvas) : line,
    );
  const [key, characters] = split as [string, number];
  const line = byKey(entries).get(key)!;
  const halves = halvesOf(
    line,
    [...line.text].slice(0, characters).join("").length || undefined,
    canvas,
  );
  return (
    halves && entries.flatMap((entry) => (entry === line ? halves : entry))
  );
}

test.each(edits)("edits: $name", (edit) => {
  const fresh: string[] = [];
  const items = edited(edit)?.flatMap(textsOf).join();
  const renamed = items?.replace(
    /[0-9a-f]{32}/g,
    (key) => `f${fresh.indexOf(key) + 1 || fresh.push(key)}`,
  );
  expect(renamed && JSON.parse(`[${renamed}]`)).toEqual(
    (edit.result as Row[] | null)?.map(annotationOf),
  );
});
