import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { allPages, totalOf } from "../api/queries";
import { FormDialog } from "../forms/FormDialog";
import { Loaded } from "../forms/Loaded";
import { report } from "../forms/report";
import type {
  ReprocessPagesResponse,
  RetryJobsResponse,
} from "../gen/scribe/v1/project_pb";
import { ContextSelect } from "../ingest/ContextSelect";
import { randomHex } from "../state/randomHex";
import { Check, count, Notice } from "../theme";
import type { ScopeProps } from "./scope";

export function CancelJobsDialog({
  scope: { name, selection },
}: ScopeProps): ReactNode {
  return (
    <FormDialog
      title="Cancel the jobs?"
      verb="Cancel the jobs"
      danger
      submit={() => api.project.cancelJobs({ selection }, SLOW_CALL)}
    >
      <p>
        Every job in <bdi>{name}</bdi> that has not ended will stop. The pages
        keep the text that they have.
      </p>
    </FormDialog>
  );
}

type Queued = RetryJobsResponse | ReprocessPagesResponse;

/** What bulk work left alone, to follow the count of what it queued. */
function leftAlone(parts: Queued[]): string {
  const imported = totalOf(parts, "skippedImported");
  const withheld = totalOf(parts, "skippedWithheld");
  return [
    `${count(totalOf(parts, "skippedEdited"), "edited page")} left alone.`,
    imported &&
      `Also left alone: ${count(imported, "page")} with imported text that may be people’s work. Such a page can be reprocessed by itself, in the editor.`,
    withheld &&
      `Not sent to an outside model: ${count(withheld, "withheld page")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function RetryJobsDialog({
  scope: { name, selection },
}: ScopeProps): ReactNode {
  async function retry(): Promise<string> {
    const parts = await allPages(({ pageToken }) =>
      api.project.retryJobs({ selection, pageToken }, SLOW_CALL),
    );
    return `${count(totalOf(parts, "queued"), "job")} queued, and ${leftAlone(parts)}`;
  }
  return (
    <FormDialog
      title="Retry the jobs?"
      verb="Retry"
      submit={retry}
      onDone={(outcome) => report("The jobs are queued", <p>{outcome}</p>)}
    >
      <p>
        Each job in <bdi>{name}</bdi> that failed or was cancelled is queued
        again, with its own context, unless it would replace what people have
        edited.
      </p>
    </FormDialog>
  );
}

export function ReprocessDialog({
  scope: { name, selection },
  context = 0n,
}: ScopeProps & { context?: bigint }): ReactNode {
  const [contextId, setContextId] = useState(context);
  const [includeEdited, setIncludeEdited] = useState(false);
  // The same request again, after a lost answer, reads no page twice.
  const [attempt] = useState(() => randomHex());
  const idempotencyKey = `${attempt}-${contextId}-${includeEdited}`;
  async function reprocess(dryRun: boolean): Promise<string> {
    const parts = await allPages(({ pageToken }) =>
      api.project.reprocessPages(
        {
          selection,
          contextId,
          includeEdited,
          dryRun,
          pageToken,
          idempotencyKey,
        },
        SLOW_CALL,
      ),
    );
    return `${count(totalOf(parts, "queued"), "page")} to read again, and ${leftAlone(parts)}`;
  }
  const forecast = useQuery({
    queryKey: ["reprocess", selection, String(contextId), includeEdited],
    queryFn: () => reprocess(true),
    gcTime: 0,
  });
  return (
    <FormDialog
      title="Read the pages again?"
      verb="Reprocess"
      submit={() => reprocess(false)}
      onDone={(outcome) => report("The jobs are queued", <p>{outcome}</p>)}
    >
      <p>
        A model finds and reads the lines of <bdi>{name}</bdi> anew. Each page
        keeps its text until then, and afterwards in its history.
      </p>
      <ContextSelect contextId={contextId} onContext={setContextId} />
      <Check
        label="Also the pages that people have edited"
        checked={includeEdited}
        onChange={(event) => setIncludeEdited(event.target.checked)}
      />
      <Loaded query={forecast}>
        {(text) => (
          <Notice tone={includeEdited ? "warning" : "info"}>{text}</Notice>
        )}
      </Loaded>
    </FormDialog>
  );
}
