import { Store } from "../../state/Store";
import { type Point, wholePoint } from "../model/geometry";
import { byKey, type Entry } from "../model/page";
import {
  FEWEST_POINTS,
  type Path,
  type PathName,
  pathsOf,
  type Vertex,
  vertexAt,
  withPath,
} from "../model/points";
import type { Session } from "../session/Session";

interface PointState {
  /** The point that the keys move and delete. */
  chosen?: Pick<Vertex, "name" | "at">;
  /** A path under a drag, until the release commits it. */
  dragged?: Vertex;
  /** A path that is being drawn anew, click by click. */
  traced?: Path;
}

/** Edits the outline and the baseline of the selected line, or the outline of the selected region. */
export class PointTool extends Store<PointState> {
  constructor(private readonly session: Session) {
    super({});
  }

  get entry(): Entry | undefined {
    return byKey(this.session.entries).get(
      this.session.state.selected?.key ?? "",
    );
  }

  /** The paths as they are on screen. */
  get paths(): Path[] {
    const { entry } = this;
    const changing = this.state.traced ?? this.state.dragged;
    return entry
      ? pathsOf(entry).map((path) =>
          path.name === changing?.name ? changing : path,
        )
      : [];
  }

  get vertex(): Vertex | undefined {
    const { chosen } = this.state;
    const path = this.paths.find(({ name }) => name === chosen?.name);
    return chosen && path?.points[chosen.at] && { ...path, at: chosen.at };
  }

  /** Starts afresh whenever the selection or the tool changes, until the returned function is called. */
  follow(): () => void {
    let last = this.session.state;
    return this.session.subscribe(() => {
      const now = this.session.state;
      if (now.tool !== last.tool || now.selected?.key !== last.selected?.key)
        this.reset();
      last = now;
    });
  }

  reset(): void {
    this.set({ chosen: undefined, dragged: undefined, traced: undefined });
  }

  gripAt(place: Point, reach: number): Vertex | undefined {
    return this.state.traced
      ? undefined
      : this.entry && vertexAt(this.entry, place, reach);
  }

  drag(vertex: Vertex, to: Point): void {
    const points = vertex.points.with(
      vertex.at,
      wholePoint(to, this.session.canvas),
    );
    this.set({ chosen: vertex, dragged: { ...vertex, points } });
  }

  release(): void {
    if (this.state.dragged) this.commit(this.state.dragged);
    this.set({ dragged: undefined });
  }

  /** Whether the click was used. */
  click(place: Point, reach: number): boolean {
    const { traced } = this.state;
    const vertex = this.gripAt(place, reach);
    if (traced)
      this.set({
        traced: {
          ...traced,
          points: [...traced.points, wholePoint(place, this.session.canvas)],
        },
      });
    else if (vertex) {
      const isNew = this.paths.some(
        ({ name, points }) =>
          name === vertex.name && points.length < vertex.points.length,
      );
      if (isNew) this.commit(vertex);
      this.set({ chosen: vertex });
    }
    return !!(traced ?? vertex);
  }

  trace(name: PathName): void {
    this.set({ chosen: undefined, traced: { name, points: [] } });
  }

  finish(): void {
    const { traced } = this.state;
    if (traced && traced.points.length >= FEWEST_POINTS[traced.name])
      this.commit(traced);
    this.reset();
  }

  /** Goes through the outline's points, and then the baseline's. */
  chooseNext(step: -1 | 1): void {
    const all = this.paths.flatMap(({ name, points }) =>
      points.map((_, at) => ({ name, at })),
    );
    const { chosen } = this.state;
    const now = all.findIndex(
      ({ name, at }) => name === chosen?.name && at === chosen.at,
    );
    this.set({ chosen: all.at((now < 0 ? 0 : now + step) % all.length) });
  }

  /** False when no point is chosen. */
  nudge(by: Point): boolean {
    const { vertex } = this;
    const point = vertex?.points[vertex.at];
    if (!vertex || !point) return false;
    const to = wholePoint(
      { x: point.x + by.x, y: point.y + by.y },
      this.session.canvas,
    );
    this.commit(
      { ...vertex, points: vertex.points.with(vertex.at, to) },
      `point ${vertex.name} ${vertex.at}`,
    );
    return true;
  }

  /** The chosen point, or the last one traced. */
  removePoint(): void {
    const {
      vertex,
      state: { traced },
    } = this;
    if (traced)
      return this.set({
        traced: { ...traced, points: traced.points.slice(0, -1) },
      });
    if (vertex)
      this.commit({ ...vertex, points: vertex.points.toSpliced(vertex.at, 1) });
    this.reset();
  }

  private commit(path: Path, subject?: string): void {
    const { entry, session } = this;
    if (entry)
      session.edit(
        withPath(session.entries, entry.key, path, session.canvas),
        subject,
      );
  }
}
