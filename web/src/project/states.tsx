import type { ReactNode } from "react";
import {
  type ItemProgress,
  PageState,
  type Withholding,
} from "../gen/scribe/v1/item_pb";
import { formatDate } from "../theme";
import "./project.css";

/** In the order of a progress bar: what is done comes first. */
const STATES = [
  [PageState.APPROVED, "approved", "Approved"],
  [PageState.BLANK, "blank", "Blank"],
  [PageState.NEEDS_REVIEW, "needsReview", "Needs review"],
  [PageState.IN_PROGRESS, "inProgress", "In progress"],
  [PageState.MACHINE_DRAFT, "machineDraft", "Machine draft"],
  [PageState.UNTRANSCRIBED, "untranscribed", "Untranscribed"],
] as const;

export function stateName(state: PageState): string {
  return STATES.find(([each]) => each === state)?.[2] ?? "";
}

export function StateLabel({ state }: { state: PageState }): ReactNode {
  return (
    <span className="state">
      <i data-state={STATES.find(([each]) => each === state)?.[1]} />
      {stateName(state)}
    </span>
  );
}

function countsOf(
  progress?: ItemProgress,
): { key: string; name: string; pages: number }[] {
  return STATES.map(([, key, name]) => ({
    key,
    name: name.toLowerCase(),
    pages: progress?.[key] ?? 0,
  })).filter(({ pages }) => pages);
}

export function StateBar({ progress }: { progress?: ItemProgress }): ReactNode {
  const counts = countsOf(progress);
  const label =
    counts.map(({ name, pages }) => `${pages} ${name}`).join(", ") ||
    "No pages";
  const { approved = 0, blank = 0, images = 0 } = progress ?? {};
  return (
    <div className="state-progress">
      <div className="state-bar" role="img" aria-label={label} title={label}>
        {counts.map(({ key, pages }) => (
          <i key={key} data-state={key} style={{ flexGrow: pages }} />
        ))}
      </div>
      {images > 0 && (
        <span title="Approved or blank">
          {(approved + blank).toLocaleString("en")} of{" "}
          {images.toLocaleString("en")} done
        </span>
      )}
    </div>
  );
}

export function StateCounts({
  progress,
}: {
  progress?: ItemProgress;
}): ReactNode {
  return (
    <ul className="state-counts" aria-label="Progress">
      {countsOf(progress).map(({ key, name, pages }) => (
        <li key={key} className="state">
          <i data-state={key} />
          {pages.toLocaleString("en")} {name}
        </li>
      ))}
      {!!progress?.withheld && (
        <li className="badge warning">
          {progress.withheld.toLocaleString("en")} withheld
        </li>
      )}
    </ul>
  );
}

export function Withheld({
  by: { authorName, createdAt, reason },
}: {
  by: Withholding;
}): ReactNode {
  return (
    <>
      Withheld by <bdi>{authorName}</bdi> on {formatDate(createdAt)}:{" "}
      <bdi>{reason}</bdi>
    </>
  );
}
