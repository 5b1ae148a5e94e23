import type { ReactNode } from "react";
import type { PageErrors } from "../../gen/scribe/v1/hand_pb";
import { rate } from "./learning";

function mean(pages: PageErrors[]): string {
  return `${Math.round(pages.reduce((sum, { errors }) => sum + errors, 0) / pages.length)} a page`;
}

/** A bar for each page that people have finished, in the order in which they did. */
export function ErrorChart({ history }: { history: PageErrors[] }): ReactNode {
  if (history.length < 2) return null;
  const most = Math.max(1, ...history.map(({ errors }) => errors));
  const learnt = history.filter(({ handId }) => handId);
  const others = history.filter(({ handId }) => !handId);
  return (
    <figure className="error-chart">
      <h3>Characters that people had to change</h3>
      <div className="bars" aria-hidden>
        {history.map(({ itemImageId, errors, characters, handId }) => (
          <span
            key={itemImageId}
            className={handId ? "learnt" : undefined}
            style={{ height: `${(100 * errors) / most}%` }}
            title={`${errors}, or ${rate(errors, characters)}`}
          />
        ))}
      </div>
      <figcaption className="muted">
        {others.length > 0 && (
          <span>Without a learnt hand: {mean(others)}</span>
        )}
        {learnt.length > 0 && (
          <span className="learnt">With one: {mean(learnt)}</span>
        )}
      </figcaption>
    </figure>
  );
}
