import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { downloadFrom } from "../api/download";
import { TEXT_FORMATS } from "../api/items";
import { inWorkspace } from "../api/links";
import { membersQuery } from "../api/queries";
import { rightsOf } from "../api/roles";
import { useMember } from "../app/member";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input, Select } from "../forms/Input";
import { Check, count } from "../theme";
import { FormatFields } from "./FormatFields";
import { PublicPreview } from "./PublicPreview";
import { report } from "./report";
import { inParts, type ScopeProps } from "./scope";

export function AssignDialog({
  scope: { name, selection, assigneeId },
}: ScopeProps): ReactNode {
  const [member, setMember] = useState(assigneeId ? String(assigneeId) : "");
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
        options={[
          { id: "", label: "Choose…" },
          ...editors,
          { id: 0n, label: "Nobody: anyone may take it" },
        ]}
        value={member}
        onChange={(event) => setMember(event.target.value)}
        required
      />
    </FormDialog>
  );
}

export function PublishManyDialog({ scope }: ScopeProps): ReactNode {
  const { name, selection } = scope;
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
      <PublicPreview scope={scope} />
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

export function UnlistDialog({
  scope: { name, collection },
}: ScopeProps): ReactNode {
  return (
    <FormDialog
      title="Take the collection out of the public?"
      verb="Unlist"
      submit={() => api.project.unlistCollection({ collection })}
    >
      <p>
        Strangers will no longer see the name of <bdi>{name}</bdi>, nor those of
        the collections in it. Its published pages stay public.
      </p>
    </FormDialog>
  );
}

export function LabelFromFilesDialog({
  itemId,
}: {
  itemId: string;
}): ReactNode {
  return (
    <FormDialog
      title="Label the pages from their files?"
      verb="Label"
      submit={() => api.project.labelFromFileNames({ itemId }, SLOW_CALL)}
    >
      <p>
        Each page without a label gets the name of its file. Labels are public
        once their page is published.
      </p>
    </FormDialog>
  );
}
