import type { ComponentProps, ReactNode } from "react";
import { REGION_TYPES, regionOf, typed } from "./model/edits";
import type { Entry } from "./model/page";
import type { Session } from "./session/Session";
import { useStore } from "../state/Store";

function nameOf(type: string): string {
  return type.charAt(0).toUpperCase() + type.slice(1).replaceAll("-", " ");
}

/** The type of a region, or of a line's region. */
export function RegionTypeSelect({
  session,
  entry,
  ...rest
}: { session: Session; entry: Entry } & ComponentProps<"select">): ReactNode {
  const type = useStore(session.page, ({ draft }) => {
    const region = regionOf(draft.entries, entry);
    return region && (region.regionType ?? "unknown");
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
            {nameOf(option)}
          </option>
        ),
      )}
    </select>
  );
}
