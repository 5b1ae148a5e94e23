/** Writes where an annotation points. The server's `target.rs` has the same rules. */
import { type Annotation, type Canvas, fragment } from "./annotation";
import {
  fitted,
  formatPoints,
  type Point,
  type Shape,
  wholeCanvas,
} from "./geometry";
import { listed, membersOf, objectOf, update, withFirst } from "./json";

export function selectorKind(json: string): "box" | "drawing" | undefined {
  const { type, value } = (JSON.parse(json) ?? {}) as Record<string, unknown>;
  if (typeof value !== "string") return undefined;
  if (typeof type === "string" && type.endsWith("SvgSelector"))
    return /<poly(gon|line)/.test(value) ? "drawing" : undefined;
  return /(^|[#&])xywh=/.test(value) ? "box" : undefined;
}

/** A target's selectors, with the members of a `Choice` in its place. */
export function selectorsOf(
  target: ReadonlyMap<string, string> | undefined,
): string[] {
  return listed(target?.get("selector")).flatMap((selector) => {
    const choices = ["default", "item", "items"].flatMap((name) =>
      listed(membersOf(selector)?.get(name)),
    );
    return choices.length ? choices : selector;
  });
}

function svgOf({ outline, baseline }: Shape): string | undefined {
  const element = (start: string, points?: readonly Point[]): string =>
    points ? `<${start} points="${formatPoints(points)}"/>` : "";
  const drawn =
    element("polygon", outline) +
    element('polyline class="baseline"', baseline);
  return drawn
    ? `<svg xmlns="http://www.w3.org/2000/svg">${drawn}</svg>`
    : undefined;
}

/** Replaces the box, the outline and the baseline. Other selectors, and unknown properties, stay. */
export function withShape<T extends Annotation>(
  annotation: T,
  shape: Shape,
  canvas: Canvas,
): T {
  const box = fitted(shape.box, wholeCanvas(canvas));
  function aimed(old: string | undefined): string {
    const target = membersOf(old) ?? new Map<string, string>();
    if (!target.has("source")) {
      if (!target.delete("id") && !target.delete("@id")) target.clear();
      target
        .set("type", '"SpecificResource"')
        .set("source", JSON.stringify(canvas.id));
    }
    const selectors = selectorsOf(target);
    const own = (
      kind: string,
      type: string,
      value: string | undefined,
    ): string[] => {
      const json =
        selectors.find((one) => selectorKind(one) === kind) ??
        JSON.stringify({ type });
      return value
        ? [update(json, ["value"], () => JSON.stringify(value))]
        : [];
    };
    const all = [
      ...own("box", "FragmentSelector", fragment(box)),
      ...own("drawing", "SvgSelector", svgOf(shape)),
      ...selectors.filter((one) => !selectorKind(one)),
    ];
    return objectOf(
      target.set(
        "selector",
        all.length > 1 ? `[${all.join(",")}]` : all.join(""),
      ),
    );
  }
  return {
    ...annotation,
    json: update(annotation.json, ["target"], (targets) =>
      withFirst(targets, aimed),
    ),
    box,
    outline: shape.outline,
    baseline: shape.baseline,
  };
}
