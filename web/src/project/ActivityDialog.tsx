import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../api/clients";
import { download } from "../api/download";
import { closeDialog } from "../forms/dialogs";
import { Select } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import type { Activity } from "../gen/scribe/v1/project_pb";
import { Button, Dialog, formatDate } from "../theme";
import type { ScopeProps } from "./scope";

const PERIODS = [4, 12, 52, 520].map((weeks) => ({
  id: String(weeks),
  label: weeks > 52 ? "The last ten years" : `The last ${weeks} weeks`,
}));

const COLUMNS = [
  ["pagesEdited", "Pages edited"],
  ["linesEdited", "Lines edited"],
  ["pagesHandedIn", "Handed in"],
  ["pagesApproved", "Approved"],
] as const;

function Weeks({ rows }: { rows: Activity[] }): ReactNode {
  if (!rows.length)
    return <p className="muted">Nobody worked here in that time.</p>;
  return (
    <div className="scrolling" role="group" aria-label="Report" tabIndex={0}>
      <table className="figures">
        <thead>
          <tr>
            <th>Person</th>
            {COLUMNS.map(([key, heading]) => (
              <th key={key}>{heading}</th>
            ))}
          </tr>
        </thead>
        {[...new Set(rows.map(({ week }) => week))].map((week) => (
          <tbody key={week}>
            <tr>
              <th scope="rowgroup" colSpan={COLUMNS.length + 1}>
                {/* Without a time it would be midnight in UTC, which is Sunday further west. */}
                Week of {formatDate(`${week}T12:00`)}
              </th>
            </tr>
            {rows
              .filter((row) => row.week === week)
              .map((row) => (
                <tr key={`${row.userId} ${row.name}`}>
                  <th scope="row">
                    <bdi>{row.name}</bdi>
                  </th>
                  {COLUMNS.map(([key]) => (
                    <td key={key}>{row[key].toLocaleString("en")}</td>
                  ))}
                </tr>
              ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}

export function ActivityDialog({
  scope: { name, selection },
}: ScopeProps): ReactNode {
  const [weeks, setWeeks] = useState(12);
  const query = useQuery({
    queryKey: ["activity", selection, weeks],
    queryFn: ({ signal }) =>
      api.project.getActivity({ selection, weeks }, { signal }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const report = query.isPlaceholderData ? undefined : query.data;
  return (
    <Dialog
      title={`Activity in ${name}`}
      onClose={closeDialog}
      actions={
        <Button
          icon={Download}
          disabled={!report?.rows.length}
          onClick={() =>
            report && download("activity.csv", report.csv, "text/csv")
          }
        >
          Download as CSV
        </Button>
      }
    >
      <Select
        label="Period"
        options={PERIODS}
        value={weeks}
        onChange={(event) => setWeeks(Number(event.target.value))}
      />
      <Loaded query={query}>{({ rows }) => <Weeks rows={rows} />}</Loaded>
    </Dialog>
  );
}
