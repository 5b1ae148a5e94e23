import { type ReactNode, useState } from "react";
import type { TextMatch } from "../../gen/scribe/v1/edition_pb";
import { Button, count } from "../../theme";
import { LineCrop } from "../LineCrop";
import { titleOf } from "../PageLinks";
import { excerptOf, type Found } from "./choice";

/** The server may decode a scan for each tile. */
const TILES = 60;
const INK_REM = 4;
/** Characters on either side. */
const CONTEXT = 7;

interface WallProps {
  found: readonly Found[];
  unticked: ReadonlySet<TextMatch>;
  tick: (some: readonly Found[], ticked: boolean) => void;
  withItem: boolean;
}

/** The ink of every match, so that one that says something else stands out. */
export function Wall({
  found,
  unticked,
  tick,
  withItem,
}: WallProps): ReactNode {
  const [first, setFirst] = useState(0);
  const last = Math.min(first + TILES, found.length);
  return (
    <>
      {found.length > TILES && (
        <nav className="wall-pages" aria-label="Matches">
          {/* A disabled button would lose the focus. */}
          <Button
            aria-disabled={!first}
            onClick={() => first && setFirst(first - TILES)}
          >
            Previous
          </Button>
          <span className="muted" role="status">
            {(first + 1).toLocaleString("en")} to {last.toLocaleString("en")} of{" "}
            {count(found.length, "match", "matches")}
          </span>
          <Button
            aria-disabled={last === found.length}
            onClick={() => last < found.length && setFirst(last)}
          >
            Next
          </Button>
        </nav>
      )}
      <ul className="wall" aria-label="Matches">
        {found.slice(first, last).map((one, at) => {
          const { page, match } = one;
          const [before, matched, after] = excerptOf(one, CONTEXT);
          return (
            <li key={first + at}>
              <label title={one.line.text}>
                <span className="ink">
                  {page.image && (
                    <LineCrop
                      itemImageId={page.image.id}
                      line={match}
                      height={INK_REM}
                    />
                  )}
                </span>
                <span className="excerpt" dir="auto">
                  {before}
                  <mark>{matched}</mark>
                  {after}
                </span>
                <span className="where">
                  <input
                    type="checkbox"
                    checked={!unticked.has(match)}
                    onChange={(event) => tick([one], event.target.checked)}
                  />
                  <bdi className="muted truncate">
                    {titleOf(page, withItem)}
                  </bdi>
                  {page.reopens && (
                    <span className="badge warning">Approved</span>
                  )}
                </span>
              </label>
            </li>
          );
        })}
      </ul>
    </>
  );
}
