import { type ReactNode, useEffect, useRef } from "react";
import { directionOf } from "../model/flow";
import {
  boxPath,
  centre,
  fitted,
  grown,
  shapeAt,
  wholeCanvas,
} from "../model/geometry";
import { cached, type Entries, type Entry } from "../model/page";
import { wordAt, wordSpans } from "../model/words";
import { shapePath } from "../scan/Overlay";
import type { Picture } from "../scan/picture";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";

const MOST_PIXELS = 1800;
/** A short line is shown little larger than a long one, or the text around it would jump from line to line. */
const MOST_ENLARGED = 1.15;

const longestSide = cached((lines: Entries): number => {
  const sides = Float64Array.from(lines, ({ box }) =>
    Math.max(box.w, box.h),
  ).sort();
  return sides[Math.floor(sides.length * 0.9)] ?? 1;
});

/** The current line's own ink, with the word at the caret marked. Clicking a word selects it in the text. */
export function LineImage({
  session,
  line,
  picture,
}: {
  session: Session;
  line: Entry;
  picture: Promise<Picture>;
}): ReactNode {
  const element = useRef<HTMLCanvasElement>(null);
  const rotation = useStore(session, (view) => view.rotation);
  const word = useStore(session, ({ selected, caret }) =>
    selected?.word
      ? line.words.find(({ key }) => key === selected.word)
      : wordAt(line, caret),
  );
  const widest = useStore(session, (view) => longestSide(view.lines));
  // A little of the neighbours shows, for ascenders and descenders that the box cuts.
  const frame = fitted(
    grown(line.box, Math.min(line.box.w, line.box.h) * 0.22),
    wholeCanvas(session.canvas),
  );
  const { x, y, w, h } = frame;
  const [wide, tall] = rotation % 180 ? [h, w] : [w, h];
  const middle = centre(frame);

  useEffect(() => {
    let stale = false;
    async function draw(): Promise<void> {
      const { image, from } = await (await picture).crop({ x, y, w, h });
      const context = element.current?.getContext("2d");
      if (stale || !context) return;
      const scale = Math.min(from.w / w, MOST_PIXELS / Math.max(w, h));
      Object.assign(context.canvas, {
        width: Math.ceil(wide * scale),
        height: Math.ceil(tall * scale),
      });
      context.translate(context.canvas.width / 2, context.canvas.height / 2);
      context.rotate((rotation * Math.PI) / 180);
      context.drawImage(
        image,
        from.x,
        from.y,
        from.w,
        from.h,
        (-w * scale) / 2,
        (-h * scale) / 2,
        w * scale,
        h * scale,
      );
    }
    // The scan pane reports an image that does not load.
    draw().catch(() => undefined);
    return () => void (stale = true);
  }, [picture, rotation, x, y, w, h, wide, tall]);

  return (
    <div
      className="line-image"
      dir={directionOf(line)}
      aria-hidden
      onMouseDown={(event) => event.preventDefault()}
    >
      <div
        style={{
          aspectRatio: `${wide} / ${tall}`,
          width: `min(100%, ${(100 * MOST_ENLARGED * wide) / widest}%, var(--tallest, 5rem) * ${wide / tall})`,
        }}
      >
        <canvas ref={element} />
        <svg
          viewBox={`${middle.x - wide / 2} ${middle.y - tall / 2} ${wide} ${tall}`}
        >
          <g
            transform={`rotate(${rotation} ${middle.x} ${middle.y})`}
            onClick={({ currentTarget, clientX, clientY }) => {
              const clicked = shapeAt(
                line.words,
                new DOMPoint(clientX, clientY).matrixTransform(
                  currentTarget.getScreenCTM()?.inverse(),
                ),
              );
              const span = wordSpans(line).find((one) => one.word === clicked);
              if (span) session.write(line.key, span.start, span.end);
            }}
          >
            <path
              className="surroundings"
              d={boxPath(frame) + shapePath(line)}
            />
            {word && <path className="caret-word" d={boxPath(word.box)} />}
          </g>
        </svg>
      </div>
    </div>
  );
}
