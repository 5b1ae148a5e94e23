import { useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { download, downloadFrom } from "../api/download";
import { TEXT_FORMATS } from "../api/items";
import { inWorkspace } from "../api/links";
import { membersQuery } from "../api/queries";
import { rightsOf } from "../api/roles";
import { useMember } from "../app/member";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input, Select } from "../forms/Input";
import { Failure } from "../forms/Loaded";
import { Button, Check, count } from "../theme";
import { report, Warnings } from "./report";
import { inParts, type ScopeProps } from "./scope";

const SHEET_BYTES = 16 * 2 ** 20;

export function AssignDialog({
  scope: { name, selection },
}: ScopeProps): ReactNode {
  const members =
    useQuery(membersQuery(useMember().workspace.id)).data?.members ?? [];
  const editors = members.flatMap(({ user, role }) =>
    user && rightsOf(role).edit
      ? {
          id: user.id,
          label: user.name ? `${user.name} (${user.email})` : user.email,
        }
      : [],
  );
  return (
    <FormDialog
      title="Assign the work"
      verb="Assign"
      submit={(fields) =>
        api.project.assignItems(
          { selection, userId: fields.id("member") },
          SLOW_CALL,
        )
      }
    >
      <p>
        “Start correcting” leads this member to <bdi>{name}</bdi> first, and
        leads nobody else there.
      </p>
      <Select
        label="Member"
        name="member"
        options={[{ id: 0n, label: "Nobody" }, ...editors]}
      />
    </FormDialog>
  );
}

export function PublishManyDialog({
  scope: { name, selection },
}: ScopeProps): ReactNode {
  async function submit(fields: Fields): Promise<string> {
    const total = await inParts((pageToken) =>
      api.project.publishPages(
        { selection, approvedOnly: fields.checked("approved"), pageToken },
        SLOW_CALL,
      ),
    );
    const left = `${total((part) => part.skippedUnapproved)} unapproved and ${total((part) => part.skippedWithheld)} withheld`;
    return `Published ${count(
      total((part) => part.published),
      "page",
    )}. Left out ${left}.`;
  }
  return (
    <FormDialog
      title="Publish the pages?"
      verb="Publish"
      submit={submit}
      onDone={(outcome) => report("Published", <p>{outcome}</p>)}
    >
      <p>
        Anyone will be able to read the scans and the text of <bdi>{name}</bdi>{" "}
        as they are saved now. What is withheld stays private.
      </p>
      <Check
        label="Only approved and blank pages"
        name="approved"
        defaultChecked
      />
    </FormDialog>
  );
}

export function ExportManyDialog({
  scope: { selection },
}: ScopeProps): ReactNode {
  async function submit(fields: Fields): Promise<string> {
    const since = fields.text("since");
    const { filename, downloadUrl, pages, skippedWithheld } =
      await api.project.prepareBulkExport({
        selection,
        format: Number(fields.text("format")),
        changedSince: since && new Date(since).toISOString(),
        ownPixels: fields.checked("ownPixels"),
        approvedOnly: fields.checked("approved"),
      });
    if (!pages) throw new Error("No page matches.");
    downloadFrom(filename, inWorkspace(downloadUrl));
    return `${filename} has ${count(pages, "page")}. Left out ${skippedWithheld} withheld.`;
  }
  return (
    <FormDialog
      title="Package for a repository"
      verb="Download"
      submit={submit}
      onDone={(outcome) => report("The download has begun", <p>{outcome}</p>)}
    >
      <Select
        label="Format"
        hint="A ZIP, with a file for each page and a list of them in pages.csv."
        name="format"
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
        label="In the image’s own pixels"
        hint="Boxes fit the file that was ingested, or its master."
        name="ownPixels"
      />
    </FormDialog>
  );
}

export function SheetDialog({ scope: { selection } }: ScopeProps): ReactNode {
  async function submit(fields: Fields): Promise<void> {
    const [file, dryRun] = [fields.file("sheet"), fields.checked("dryRun")];
    if (!file || file.size > SHEET_BYTES)
      throw new Error("Choose a CSV file of at most 16 MiB.");
    const { changed, unchanged, unmatched, warnings } =
      await api.project.applyMetadataSheet(
        { csv: new Uint8Array(await file.arrayBuffer()), dryRun, selection },
        SLOW_CALL,
      );
    const outcome = `${dryRun ? "It would change" : "Changed"} ${count(changed, "item")}; ${unchanged} unchanged, ${count(unmatched, "row")} with no item.`;
    report(
      dryRun ? "The spreadsheet can be applied" : "The spreadsheet is applied",
      <>
        <p>{outcome}</p>
        <Warnings warnings={warnings} />
      </>,
    );
  }
  async function fetchSheet(): Promise<void> {
    const { filename, csv } = await api.project.exportMetadataSheet(
      { selection },
      SLOW_CALL,
    );
    download(filename, csv, "text/csv");
  }
  const fetching = useMutation({ mutationFn: fetchSheet });
  return (
    <FormDialog
      title="Describe items from a spreadsheet"
      verb="Apply"
      submit={submit}
      onDone={() => undefined}
    >
      <p>
        A row finds its item by <code>id</code>, <code>folder</code>,{" "}
        <code>external reference</code> or <code>identifier</code>. Columns
        other than <code>title</code>, <code>collection</code>,{" "}
        <code>rights</code> and <code>language</code> become fields, which are
        published.
      </p>
      <p>
        <Button icon={Download} onClick={() => fetching.mutate()}>
          Download the present one
        </Button>
      </p>
      <Failure error={fetching.error} />
      <Input
        label="CSV file"
        hint="In Excel, save it as “CSV UTF-8”."
        name="sheet"
        type="file"
        accept=".csv,.tsv,.txt"
        required
      />
      <Check label="Only check it" name="dryRun" />
    </FormDialog>
  );
}
