import type { ReactNode } from "react";
import type { ExampleLine, Hand } from "../../gen/scribe/v1/hand_pb";
import { LineCrop } from "../LineCrop";
import { count } from "../../theme";
import { rate } from "./learning";

function Example({ line }: { line: ExampleLine }): ReactNode {
  const [x = 0, y = 0, width = 1, height = 1] = line.box;
  return (
    <li>
      <LineCrop itemImageId={line.itemImageId} line={{ x, y, width, height }} />
      <dl>
        <dt>Before</dt>
        <dd dir="auto">{line.before}</dd>
        <dt>After</dt>
        <dd dir="auto">{line.after}</dd>
        <dt>Approved</dt>
        <dd dir="auto">{line.truth}</dd>
      </dl>
    </li>
  );
}

/** How a hand read lines that it never saw, beside the context that was in use. */
export function Exam({ hand: { exam, examples } }: { hand: Hand }): ReactNode {
  if (!exam) return null;
  const { errorsBefore, errorsAfter, characters, lines, contextBefore } = exam;
  return (
    <>
      <dl className="exam">
        <div>
          <dt>
            Before, with <bdi>{contextBefore}</bdi>
          </dt>
          <dd>
            {errorsBefore === undefined
              ? "Unknown"
              : rate(errorsBefore, characters)}
          </dd>
        </div>
        <div className={exam.isBetter ? "better" : undefined}>
          <dt>After learning</dt>
          <dd>{rate(errorsAfter, characters)}</dd>
        </div>
      </dl>
      <p className="muted">
        Wrong characters on {count(lines, "line")} that{" "}
        {lines === 1 ? "was" : "were"} kept out of the learning.
        {lines < 20 && " So few lines give only a rough figure."}
      </p>
      <ul className="examples" aria-label="Example lines">
        {examples.slice(0, 3).map((line, at) => (
          <Example key={at} line={line} />
        ))}
      </ul>
    </>
  );
}
