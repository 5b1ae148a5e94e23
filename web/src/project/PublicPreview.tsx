import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { useAction } from "../forms/action";
import { Failure, Loaded } from "../forms/Loaded";
import type { FieldInUse } from "../gen/scribe/v1/project_pb";
import { Check, count } from "../theme";
import type { ScopeProps } from "./scope";

function FieldChoice({
  field: { label, example, isPublic, isAlwaysPublic },
}: {
  field: FieldInUse;
}): ReactNode {
  const mark = useAction((isPublic: boolean) =>
    api.project.setFieldPublic({ label, isPublic }),
  );
  return (
    <>
      <Check
        label={label}
        hint={example}
        disabled={isAlwaysPublic || mark.isPending}
        checked={mark.isPending || mark.isSuccess ? mark.variables : isPublic}
        onChange={(event) => mark.mutate(event.target.checked)}
      />
      <Failure error={mark.error} />
    </>
  );
}

/** What a stranger will see beside the scans and their text. */
export function PublicPreview({ scope: { selection } }: ScopeProps): ReactNode {
  const query = useQuery({
    queryKey: ["public", selection],
    queryFn: () => api.project.previewPublication({ selection }),
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {({ titles, items, collections, fields }) => (
        <section
          className="form public-preview"
          aria-label="What a stranger will see"
        >
          <dl className="record">
            <dt>{items === 1 ? "Title" : "Titles"}</dt>
            <dd>
              <bdi>{titles.join("; ")}</bdi>
              {items > titles.length &&
                `, and ${count(items - titles.length, "other")}`}
            </dd>
            <dt>Collections</dt>
            <dd>
              <bdi>{collections.join("; ") || "None is named"}</bdi>
            </dd>
            <dt>Pages</dt>
            <dd>
              By their labels, or else their positions. File names and the
              scans’ own metadata stay private.
            </dd>
          </dl>
          {fields.length > 0 && (
            <fieldset>
              <legend>
                Public fields. A change holds at once, for the whole workspace.
              </legend>
              {fields.map((field) => (
                <FieldChoice key={field.label} field={field} />
              ))}
            </fieldset>
          )}
        </section>
      )}
    </Loaded>
  );
}
