import type { ReactNode } from "react";
import { api } from "../api/clients";
import { downloadFrom } from "../api/download";
import { TEXT_FORMATS } from "../api/items";
import { inWorkspace } from "../api/links";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { report } from "../forms/report";
import { Check, count } from "../theme";
import { FormatFields } from "./FormatFields";
import type { ScopeProps } from "./scope";

export function PackageDialog({ scope: { selection } }: ScopeProps): ReactNode {
  async function submit(fields: Fields, signal: AbortSignal): Promise<string> {
    const since = fields.text("since");
    const { filename, downloadUrl, pages, skippedWithheld } =
      await api.project.prepareBulkExport(
        {
          selection,
          format: Number(fields.text("format")),
          readingText: fields.checked("readingText"),
          changedSince: since && new Date(since).toISOString(),
          ownPixels: fields.checked("ownPixels"),
          withoutScans: !fields.checked("scans"),
          approvedOnly: fields.checked("approved"),
        },
        { signal },
      );
    if (!pages) throw new Error("No page matches.");
    downloadFrom(filename, inWorkspace(downloadUrl));
    return `${filename} has ${count(pages, "page")}. Left out ${skippedWithheld} withheld.`;
  }
  return (
    <FormDialog
      title="Package for a repository"
      verb="Download"
      cancellable
      submit={submit}
      onDone={(outcome) => report("The download has begun", <p>{outcome}</p>)}
    >
      <FormatFields
        hint="A ZIP, with a file for each page, listed in mets.xml and pages.csv."
        options={TEXT_FORMATS.map(([label, id]) => ({ id: String(id), label }))}
      />
      <Input
        label="Changed since"
        hint="Empty for every page."
        name="since"
        type="datetime-local"
        step="any"
      />
      <Check label="Only approved and blank pages" name="approved" />
      <Check
        label="With the scans"
        hint="Except beside plain text."
        name="scans"
        defaultChecked
      />
      <Check
        label="In the image’s own pixels"
        hint="Boxes fit the file that was ingested, or its master."
        name="ownPixels"
      />
    </FormDialog>
  );
}
