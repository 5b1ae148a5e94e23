import type { ReactNode } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { allPages, totalOf } from "../api/queries";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { report } from "../forms/report";
import { Check, count } from "../theme";
import { PublicPreview } from "./PublicPreview";
import type { ScopeProps } from "./scope";

export function PublishManyDialog({ scope }: ScopeProps): ReactNode {
  const { name, selection } = scope;
  async function submit(fields: Fields): Promise<string> {
    const parts = await allPages(({ pageToken }) =>
      api.project.publishPages(
        { selection, approvedOnly: fields.checked("approved"), pageToken },
        SLOW_CALL,
      ),
    );
    const left = `${totalOf(parts, "skippedUnapproved")} unapproved and ${totalOf(parts, "skippedWithheld")} withheld`;
    return `Published ${count(totalOf(parts, "published"), "page")}. Left out ${left}.`;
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
