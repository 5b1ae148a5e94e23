import { useInfiniteQuery, useQueries } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../../api/clients";
import { describeError } from "../../api/errors";
import type { PageRevision } from "../../gen/scribe/v1/annotation_pb";
import {
  Button,
  Check,
  Dialog,
  formatTime,
  Notice,
  Spinner,
} from "../../theme";
import type { Entries } from "../model/page";
import { sittingsOf } from "../model/sittings";
import { restore } from "../session/operations";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { Comparison } from "./Comparison";

const CAUSES: Record<string, string> = {
  ingest: "Imported",
  import: "Updated from a file",
  job: "Transcribed by a model",
  save: "Edited",
  table: "Grid carried here",
  replace_text: "Replaced across pages",
  undo_replace: "Replacement undone",
  restore: "Restored",
  reprocess: "Read again",
};

function titleOf({ cause, authorName }: PageRevision): string {
  return (
    (CAUSES[cause] ?? cause) +
    (authorName && cause !== "job" ? ` by ${authorName}` : "")
  );
}

export function HistoryDialog({
  session,
  onClose,
}: {
  session: Session;
  onClose: () => void;
}): ReactNode {
  const { itemImageId } = session.page;
  const { draft, publishedRevision } = useStore(session.page, (state) => state);
  const [picked, setPicked] = useState<bigint>();
  const [againstNow, setAgainstNow] = useState(false);
  const [everySave, setEverySave] = useState(false);
  const list = useInfiniteQuery({
    queryKey: ["revisions", String(itemImageId), String(draft.base.revision)],
    queryFn: ({ pageParam }) =>
      api.annotations.listPageRevisions({
        itemImageId,
        pageSize: 100,
        pageToken: pageParam,
      }),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    placeholderData: (previous) => previous,
  });
  const revisions = list.data?.pages.flatMap((page) => page.revisions) ?? [];
  const sittings = everySave
    ? revisions.map((revision) => ({ first: revision, last: revision }))
    : sittingsOf(revisions, publishedRevision);
  const wanted = picked ?? draft.base.revision;
  const sitting = sittings.find(
    ({ first, last }) => first.revision <= wanted && wanted <= last.revision,
  );
  const chosen = sitting?.last.revision ?? wanted;
  const [shown, earlier] = useQueries({
    queries: [chosen, (sitting?.first.revision ?? chosen) - 1n].map(
      (revision) => ({
        queryKey: [
          "revision",
          String(itemImageId),
          String(revision),
          draft.base.canvas,
        ],
        queryFn: async (): Promise<Entries> =>
          revision
            ? session.page.read(
                (
                  await api.annotations.getPageRevision({
                    itemImageId,
                    revision,
                  })
                ).annotationPageJson,
                revision,
              ).entries
            : [],
        enabled: !list.isPending,
        staleTime: Infinity,
        gcTime: 10_000,
      }),
    ),
  });
  const [before, after] = againstNow
    ? [draft.entries, shown?.data]
    : [earlier?.data, shown?.data];
  const error = list.error ?? shown?.error ?? earlier?.error;

  return (
    <Dialog
      title="History"
      wide
      onClose={onClose}
      actions={
        <>
          <Check
            label="Show every save"
            checked={everySave}
            onChange={(event) => setEverySave(event.target.checked)}
          />
          {session.rights.edit && (
            <Button
              variant="primary"
              disabled={chosen === draft.base.revision}
              onClick={() => (onClose(), restore(session, chosen))}
            >
              Restore this version
            </Button>
          )}
        </>
      }
    >
      <div className="history">
        <div className="revisions" role="radiogroup" aria-label="Revisions">
          {sittings.map(({ first, last: revision }) => (
            <label key={revision.revision}>
              <input
                className="visually-hidden"
                type="radio"
                name="revision"
                autoFocus={revision.revision === chosen}
                checked={revision.revision === chosen}
                onChange={() => setPicked(revision.revision)}
              />
              <span className="truncate">{titleOf(revision)}</span>
              <small className="muted">
                {formatTime(revision.createdAt)}
                {first !== revision &&
                  ` · ${revision.revision - first.revision + 1n} saves`}
                {revision.revision === publishedRevision && (
                  <span className="badge success">Public</span>
                )}
              </small>
            </label>
          ))}
          {list.hasNextPage && (
            <Button variant="quiet" onClick={() => list.fetchNextPage()}>
              Show older
            </Button>
          )}
        </div>
        <div className="comparison" tabIndex={0}>
          <select
            className="input"
            aria-label="Comparison"
            value={againstNow ? "now" : "earlier"}
            onChange={(event) => setAgainstNow(event.target.value === "now")}
          >
            <option value="earlier">What changed here</option>
            <option value="now">What restoring it would change</option>
          </select>
          {error ? (
            <Notice tone="danger">{describeError(error)}</Notice>
          ) : before && after ? (
            <Comparison before={before} after={after} />
          ) : (
            <Spinner />
          )}
        </div>
      </div>
    </Dialog>
  );
}
