import { memo, type ReactNode } from "react";
import { nameOfKind } from "../model/describing";
import type { Entry } from "../model/page";
import { RegionTypeSelect } from "../RegionTypeSelect";
import type { Picture } from "../scan/picture";
import type { Session } from "../session/Session";
import { LineDetails } from "./LineDetails";
import { LineImage } from "./LineImage";
import { LineText, STATES, useLineState } from "./LineText";

interface LineRowProps {
  session: Session;
  picture: Promise<Picture>;
  line: Entry;
  /** Among the lines. */
  index: number;
  /** Among the transcript's rows. */
  position: number;
  current: boolean;
  startsRegion: boolean;
  measure: (element: HTMLElement | null) => void;
}

export const LineRow = memo(function LineRow({
  session,
  picture,
  line,
  index,
  position,
  current,
  startsRegion,
  measure,
}: LineRowProps): ReactNode {
  const state = useLineState(session, line);
  return (
    <div ref={measure} data-index={position}>
      {startsRegion && (
        <div className="region-label">
          <RegionTypeSelect session={session} entry={line} tabIndex={-1} />
        </div>
      )}
      <div
        className="line"
        data-current={current || undefined}
        data-state={state}
      >
        {current && (
          <LineImage session={session} line={line} picture={picture} />
        )}
        <span className="number" title={state && STATES[state]} aria-hidden>
          {index + 1}
        </span>
        <LineText
          session={session}
          line={line}
          current={current}
          label={`Line ${index + 1}`}
          whenEmpty="Empty line"
        />
        {line.kind && line.kind !== "DefaultLine" && (
          <span className="badge" aria-hidden>
            {nameOfKind(line.kind)}
          </span>
        )}
        <LineDetails session={session} line={line} current={current} />
      </div>
    </div>
  );
});
