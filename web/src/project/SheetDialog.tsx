import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { download } from "../api/download";
import type { Fields } from "../forms/action";
import { showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Failure } from "../forms/Loaded";
import { report } from "../forms/report";
import { Warnings } from "../forms/Warnings";
import type {
  ApplyMetadataSheetResponse as Outcome,
  SheetChange,
} from "../gen/scribe/v1/project_pb";
import { Button, count, Notice } from "../theme";
import type { ScopeProps } from "./scope";

const SHEET_BYTES = 16 * 2 ** 20;
const XLSX_TYPE =
  "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

interface CheckedSheet {
  csv: Uint8Array;
  forecast: Outcome;
}

function counts({ changed, unchanged, unmatched }: Outcome): string {
  return `${count(changed, "item")}; ${unchanged} unchanged, ${count(unmatched, "row")} with no item.`;
}

function Changes({ changes }: { changes: SheetChange[] }): ReactNode {
  return (
    <div className="scrolling" role="group" aria-label="Changes" tabIndex={0}>
      <table className="sheet-changes">
        <thead>
          <tr>
            <th>Item</th>
            <th>Field</th>
            <th>Change</th>
          </tr>
        </thead>
        <tbody>
          {changes.map(({ itemTitle, column, before, after }, at) => (
            <tr key={at}>
              <td>
                <bdi>{itemTitle}</bdi>
              </td>
              <td>
                <bdi>{column}</bdi>
              </td>
              <td>
                {before && <del dir="auto">{before}</del>}
                {after ? <ins dir="auto">{after}</ins> : <em>cleared</em>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Preview({
  scope: { selection },
  csv,
  forecast,
}: ScopeProps & CheckedSheet): ReactNode {
  const { changed, changes, notices, warnings } = forecast;
  const unlisted = changed - new Set(changes.map(({ itemId }) => itemId)).size;
  return (
    <FormDialog
      title="Apply the spreadsheet?"
      verb="Apply"
      submit={() =>
        api.project.applyMetadataSheet(
          { csv, selection, expectedDigest: forecast.digest },
          SLOW_CALL,
        )
      }
      onDone={(outcome) =>
        report("The spreadsheet is applied", <p>Changed {counts(outcome)}</p>)
      }
    >
      <p>It will change {counts(forecast)}</p>
      {notices.map((notice) => (
        <Notice key={notice} tone="info">
          {notice}
        </Notice>
      ))}
      {changes.length > 0 && <Changes changes={changes} />}
      {unlisted > 0 && (
        <p className="muted">And {count(unlisted, "more item")}.</p>
      )}
      <Warnings warnings={warnings} />
    </FormDialog>
  );
}

export function SheetDialog({ scope }: ScopeProps): ReactNode {
  const { selection } = scope;
  async function check(
    fields: Fields,
    signal: AbortSignal,
  ): Promise<CheckedSheet> {
    const { content: csv } = await fields.read("sheet", SHEET_BYTES);
    const forecast = await api.project.applyMetadataSheet(
      { csv, selection, dryRun: true },
      { ...SLOW_CALL, signal },
    );
    return { csv, forecast };
  }
  async function fetchSheet(xlsx: boolean): Promise<void> {
    const sheet = await api.project.exportMetadataSheet(
      { selection, xlsx },
      SLOW_CALL,
    );
    if (xlsx) download(sheet.filename, sheet.xlsx, XLSX_TYPE);
    else download(sheet.filename, sheet.csv, "text/csv");
  }
  const fetching = useMutation({ mutationFn: fetchSheet });
  return (
    <FormDialog
      title="Describe items from a spreadsheet"
      verb="Preview"
      cancellable
      submit={check}
      onDone={(sheet) => showDialog(<Preview scope={scope} {...sheet} />)}
    >
      <p>
        A row finds its item by <code>id</code>, <code>folder</code>,{" "}
        <code>external reference</code> or <code>identifier</code>. Columns
        other than <code>title</code>, <code>collection</code>,{" "}
        <code>rights</code> and <code>language</code> become fields.
      </p>
      <p>
        <Button icon={Download} onClick={() => fetching.mutate(true)}>
          Download the present one
        </Button>{" "}
        <Button onClick={() => fetching.mutate(false)}>As CSV</Button>
      </p>
      <Failure error={fetching.error} />
      <Input
        label="Workbook or CSV file"
        hint="Start from the download: in it, a spreadsheet leaves 007 and 1.10 as they are."
        name="sheet"
        type="file"
        accept=".xlsx,.ods,.csv,.tsv,.txt"
        required
      />
    </FormDialog>
  );
}
