import type { ComponentProps, ReactNode } from "react";
import { nameOfKind } from "./model/describing";
import { REGION_TYPES, regionOf, typed } from "./model/edits";
import type { Entry } from "./model/page";
import type { Session } from "./session/Session";
import { useStore } from "../state/Store";

/** The type of a region, or of a line's region. */
export function RegionTypeSelect({
  session,
  entry,
  ...rest
}: { session: Session; entry: Entry } & ComponentProps<"select">): ReactNode {
  const type = useStore(session.page, ({ draft }) => {
    const region = regionOf(draft.entries, entry);
    return region && (region.kind ?? "unknown");
  });
  return (
    <select
      aria-label="Region type"
      value={type ?? ""}
      disabled={!session.rights.edit}
      onChange={(event) =>
        session.edit(
          typed(session.entries, entry, event.target.value, session.canvas),
        )
      }
      {...rest}
    >
      {!type && <option value="">No region</option>}
      {[...new Set(type ? [...REGION_TYPES, type] : REGION_TYPES)].map(
        (option) => (
          <option key={option} value={option}>
            {nameOfKind(option)}
          </option>
        ),
      )}
    </select>
  );
}
