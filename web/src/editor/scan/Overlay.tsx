import { memo, type ReactNode, useDeferredValue } from "react";
import type { Annotation } from "../model/annotation";
import { annotationAt } from "../model/edits";
import {
  type Box,
  boxPath,
  dotsAt,
  formatPoints,
  handlePoint,
  HANDLES,
} from "../model/geometry";
import {
  byKey,
  cached,
  type Entries,
  type Entry,
  regionsOf,
} from "../model/page";
import { middles } from "../model/points";
import { isDoubtful, wordAt } from "../model/words";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { Grids } from "./Grids";
import type { Pointer } from "./Pointer";
import type { PointTool } from "./PointTool";

export function shapePath({
  box,
  outline,
}: Pick<Annotation, "box" | "outline">): string {
  return outline ? `M${formatPoints(outline)}z` : boxPath(box);
}

const pathsOf = cached((line: Entry) => ({
  own: shapePath(line),
  words: line.words.map(({ box }) => boxPath(box)).join(""),
  doubtful: line.words
    .filter(isDoubtful)
    .map(({ box }) => boxPath(box))
    .join(""),
}));

/** One path for each kind of shape, however many there are, so that panning costs the same on any page. */
const Shapes = memo(function Shapes({
  lines,
  regions,
  words,
}: {
  lines: Entries;
  regions: Entries;
  words: boolean;
}): ReactNode {
  const all = (entries: Entries, kind: "own" | "words" | "doubtful"): string =>
    entries.map((entry) => pathsOf(entry)[kind]).join("");
  return (
    <>
      <path className="regions" d={all(regions, "own")} />
      <path className="doubtful" d={all(lines, "doubtful")} />
      <path className="lines" d={all(lines, "own")} />
      {words && <path className="words" d={all(lines, "words")} />}
    </>
  );
});

function Points({ tool }: { tool: PointTool }): ReactNode {
  const { traced } = useStore(tool, (state) => state);
  const { paths, vertex } = tool;
  const dots = dotsAt(
    (traced ? [traced] : paths).flatMap(({ points }) => points),
  );
  return (
    <>
      {paths.map(
        ({ name, points }) =>
          points.length > 0 && (
            <path
              key={name}
              className={name}
              d={`M${formatPoints(points)}${name === "outline" ? "z" : ""}`}
            />
          ),
      )}
      {!traced && (
        <path className="middles" d={dotsAt(paths.flatMap(middles))} />
      )}
      <path className="handle-rims" d={dots} />
      <path className="handles" d={dots} />
      {vertex && (
        <path
          className="chosen-point"
          d={dotsAt(vertex.points.slice(vertex.at, vertex.at + 1))}
        />
      )}
    </>
  );
}

function Handles({ box }: { box: Box }): ReactNode {
  const dots = dotsAt(HANDLES.map((handle) => handlePoint(box, handle)));
  return (
    <>
      <path className="frame" d={boxPath(box)} />
      <path className="handle-rims" d={dots} />
      <path className="handles" d={dots} />
    </>
  );
}

export function Overlay({
  session,
  pointer,
  wordBoxes,
}: {
  session: Session;
  pointer: Pointer;
  wordBoxes: boolean;
}): ReactNode {
  const { lines, selected, also, caret, tool } = useStore(
    session,
    (view) => view,
  );
  const entries = useStore(session.page, ({ draft }) => draft.entries);
  const dragged = useStore(pointer, ({ box }) => box);
  const line = byKey(lines).get(selected?.key ?? "");
  const chosen = selected && (annotationAt(entries, selected) ?? line);
  const word = line && tool === "read" ? wordAt(line, caret) : undefined;
  const framed = dragged ?? (tool === "adjust" ? chosen?.box : undefined);
  return (
    <>
      <Shapes
        lines={useDeferredValue(lines)}
        regions={regionsOf(useDeferredValue(entries))}
        words={wordBoxes}
      />
      <Grids session={session} tool={pointer.tables} />
      {line && tool !== "read" && tool !== "points" && tool !== "table" && (
        <path className="words" d={pathsOf(line).words} />
      )}
      <path
        className="selected"
        d={also
          .flatMap((target) => annotationAt(entries, target) ?? [])
          .map(shapePath)
          .join("")}
      />
      {tool === "points" ? (
        <Points tool={pointer.points} />
      ) : (
        chosen &&
        tool !== "table" && (
          <path className="selected current" d={shapePath(chosen)} />
        )
      )}
      {word && <path className="caret-word" d={boxPath(word.box)} />}
      {framed && <Handles box={framed} />}
    </>
  );
}
