import type { ReactNode } from "react";
import { clamp } from "./model/geometry";
import { scanShare } from "./preferences";

const [LEAST_SHARE, MOST_SHARE] = [25, 75];

export function Splitter({ share }: { share: number }): ReactNode {
  const moveTo = (percent: number): void =>
    scanShare.set(clamp(Math.round(percent), LEAST_SHARE, MOST_SHARE));
  return (
    <div
      className="splitter"
      role="separator"
      aria-label="Size of the scan"
      aria-valuemin={LEAST_SHARE}
      aria-valuemax={MOST_SHARE}
      aria-valuenow={share}
      tabIndex={0}
      onKeyDown={({ key }) =>
        moveTo(
          share +
            ({ ArrowLeft: -5, ArrowUp: -5, ArrowRight: 5, ArrowDown: 5 }[key] ??
              0),
        )
      }
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget: bar, pointerId, clientX, clientY }) => {
        const panes = bar.parentElement?.getBoundingClientRect();
        if (!panes || !bar.hasPointerCapture(pointerId)) return;
        moveTo(
          100 *
            (bar.offsetWidth < bar.offsetHeight
              ? (clientX - panes.left) / panes.width
              : (clientY - panes.top) / panes.height),
        );
      }}
    />
  );
}
