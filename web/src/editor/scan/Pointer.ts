import {
  annotationAt,
  reshaped,
  type Target,
  withLine,
  withRegion,
} from "../model/edits";
import {
  around,
  type Box,
  centre,
  contains,
  distance,
  fitted,
  type Handle,
  handleAt,
  moved,
  type Point,
  resized,
  shapeAt,
  wholeCanvas,
} from "../model/geometry";
import { tablesOf } from "../model/cells";
import { areaAt, encloses } from "../model/grid";
import { stopIn } from "../model/rows";
import { byKey, isLine, linesOf, regionsOf } from "../model/page";
import type { Vertex } from "../model/points";
import { wordSpans } from "../model/words";
import { splitIntoWords } from "../session/restructuring";
import type { Session } from "../session/Session";
import { Store } from "../../state/Store";
import { PointTool } from "./PointTool";
import { TableTool } from "./TableTool";
import type { Gestures } from "./Viewer";

type Grip =
  { box: Box; handle?: Handle } | { vertex: Vertex } | "drawing" | "table";

/** In screen pixels. */
const HANDLE_REACH = matchMedia("(pointer: coarse)").matches ? 18 : 9;
const RULING_REACH = 0.6 * HANDLE_REACH;
const SHORTEST_DRAG = 5;

const CURSORS = ["nwse-resize", "ns-resize", "nesw-resize", "ew-resize"];

/** What the pointer does on the scan, tool by tool. Its state is the box under a drag, until the release commits it. */
export class Pointer extends Store<{ box?: Box }> implements Gestures {
  readonly points: PointTool;
  readonly tables: TableTool;
  private drags?: { from: Point; grip: Grip; isUnderWay?: boolean };

  constructor(
    private readonly session: Session,
    private readonly pixelSize: () => number,
  ) {
    super({});
    this.points = new PointTool(session);
    this.tables = new TableTool(session, () => RULING_REACH * pixelSize());
  }

  cursorAt(at: Point): string {
    const grip = this.gripAt(at);
    if (grip === "table") return this.tables.cursorAt(at);
    if (grip === "drawing" || this.points.state.traced) return "crosshair";
    if (!grip)
      return shapeAt(this.session.state.lines, at) ? "pointer" : "grab";
    if ("vertex" in grip || !grip.handle) return "move";
    const eighths =
      Math.round(Math.atan2(grip.handle.y, grip.handle.x) / (Math.PI / 4)) +
      this.session.state.rotation / 45;
    return CURSORS[(eighths + 7) % 4] ?? "move";
  }

  press(from: Point): boolean {
    const grip = this.gripAt(from);
    this.drags = grip && { from, grip };
    return !!grip;
  }

  drag(to: Point): void {
    if (!this.drags) return;
    const { from, grip } = this.drags;
    this.drags.isUnderWay ||=
      distance(from, to) >= SHORTEST_DRAG * this.pixelSize();
    if (!this.drags.isUnderWay) return;
    if (grip === "table") return this.tables.drag(from, to);
    const frame = wholeCanvas(this.session.canvas);
    const by = { x: to.x - from.x, y: to.y - from.y };
    if (grip === "drawing")
      this.set({ box: fitted(around([from, to]), frame) });
    else if ("vertex" in grip) this.points.drag(grip.vertex, to);
    else
      this.set({
        box: grip.handle
          ? resized(grip.box, grip.handle, by, frame)
          : moved(grip.box, by, frame),
      });
  }

  release(): void {
    const { session } = this;
    const { box } = this.state;
    const { selected, tool } = session.state;
    this.drags = undefined;
    this.set({ box: undefined });
    this.points.release();
    this.tables.release();
    if (!box) return;
    if (tool === "adjust")
      return (
        selected && void session.edit(reshaped(session.entries, selected, box))
      );
    if (Math.min(box.w, box.h) < 2 * this.pixelSize()) return;
    if (tool === "word") return this.addWord(box);
    const [entries, target] = (tool === "line" ? withLine : withRegion)(
      session.entries,
      box,
      session.canvas,
    );
    session.edit(entries);
    session.select(target, undefined, tool === "line");
  }

  click(at: Point, withShift: boolean): void {
    const { session } = this;
    const { selected, also, tool, lines } = session.state;
    if (tool === "table") return this.tables.click(at, withShift);
    const current = session.line;
    const line =
      current && selected?.word && shapeAt(current.words, at)
        ? current
        : shapeAt(lines, at);
    const word = shapeAt(line?.words ?? [], at);
    if (tool === "points") {
      if (this.points.click(at, HANDLE_REACH * this.pixelSize())) return;
      const entry = line ?? shapeAt(regionsOf(session.entries), at);
      return session.select(entry && { key: entry.key });
    }
    if (tool !== "adjust") {
      const table =
        !line &&
        tool === "read" &&
        tablesOf(session.entries).find(({ grid }) => encloses(grid, at));
      if (table)
        return session.goTo(
          stopIn(session.state.rows, table, areaAt(table.grid, at)),
        );
      const span = line && wordSpans(line).find((one) => one.word === word);
      return line && session.write(line.key, span?.start ?? 0, span?.end);
    }
    if (withShift && line && selected && current) {
      const target: Target = {
        key: line.key,
        word: selected.word && word?.key,
      };
      const same = (other: Target): boolean =>
        other.key === target.key && other.word === target.word;
      if (same(selected) || !target.word !== !selected.word) return;
      return session.set({
        also: also.some(same)
          ? also.filter((other) => !same(other))
          : [...also, target],
      });
    }
    // Each further click on one spot goes a level on: line, word, region.
    const region = shapeAt(regionsOf(session.entries), at);
    const levels: Target[] = [
      line && { key: line.key },
      line && word && { key: line.key, word: word.key },
      region && { key: region.key },
    ].filter((level) => !!level);
    const reached = levels.findIndex(
      (level) => level.key === selected?.key && level.word === selected.word,
    );
    const staysOnWords =
      reached < 0 && word && selected?.word && line === current;
    session.select(levels[staysOnWords ? 1 : (reached + 1) % levels.length]);
  }

  private gripAt(at: Point): Grip | undefined {
    const { tool, selected } = this.session.state;
    if (tool === "points") {
      const vertex = this.points.gripAt(at, HANDLE_REACH * this.pixelSize());
      return vertex && { vertex };
    }
    if (tool === "table") return tool;
    if (tool !== "adjust") return tool === "read" ? undefined : "drawing";
    const box = selected && annotationAt(this.session.entries, selected)?.box;
    const handle = box && handleAt(box, at, HANDLE_REACH * this.pixelSize());
    return box && (handle || contains(box, at)) ? { box, handle } : undefined;
  }

  private addWord(box: Box): void {
    const { session } = this;
    const selected = byKey(session.entries).get(
      session.state.selected?.key ?? "",
    );
    const line =
      shapeAt(linesOf(session.entries), centre(box)) ??
      (selected && isLine(selected) ? selected : undefined);
    if (!line)
      return session.say(
        "info",
        "A word belongs to a line. Draw the line first.",
      );
    session.select({ key: line.key });
    // A line has boxes for all of its words or for none.
    if (line.text.trim() && !line.words.length)
      splitIntoWords(session, line, box);
    else session.set({ dialog: { name: "word", line: line.key, box } });
  }
}
