import { Code } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { api } from "../api/clients";
import { describeError, unless } from "../api/errors";
import { ITEMS } from "../api/itemQuery";
import { useMember } from "../app/member";
import { Failure } from "../forms/Loaded";
import { Warnings } from "../forms/Warnings";
import type { GetDocumentResponse, Item } from "../gen/scribe/v1/item_pb";
import { count, Notice } from "../theme";
import { refreshItems, SPLITTING_POLL_MS } from "./live";

/** `null` for an item that came another way. */
async function readDocument(
  itemId: string,
): Promise<GetDocumentResponse | null> {
  return (
    (await api.items.getDocument({ itemId }).catch(unless(Code.NotFound))) ??
    null
  );
}

function Progress({
  document: { pages, pagesDone, errorMessage, parked },
}: {
  document: GetDocumentResponse;
}): ReactNode {
  const done = `${pagesDone.toLocaleString("en")} of ${count(pages, "page")}`;
  const { isAdmin } = useMember().user;
  if (parked)
    return (
      <Notice tone="danger">
        Splitting stopped after {done}. {describeError(errorMessage)}{" "}
        {isAdmin ? (
          <>
            Run <code>scribe admin retry</code> to go on.
          </>
        ) : (
          "An administrator can start it again."
        )}
      </Notice>
    );
  if (errorMessage)
    return (
      <Notice tone="warning">
        Splitting has paused after {done}, and will be tried again.{" "}
        {describeError(errorMessage)}
      </Notice>
    );
  return (
    <Notice tone="info" busy>
      <div className="splitting">
        Splitting the document: {done}
        <progress aria-label="Pages split" max={pages} value={pagesDone} />
      </div>
    </Notice>
  );
}

function DocumentWarnings({
  document: { warnings, pagesFailed },
}: {
  document: GetDocumentResponse;
}): ReactNode {
  return (
    <Notice tone="warning">
      <details className="document-warnings">
        <summary>
          {pagesFailed
            ? `${count(pagesFailed, "page")} of the document could not be read`
            : `The document gave ${count(warnings.length, "warning")}`}
        </summary>
        <Warnings warnings={warnings} />
      </details>
    </Notice>
  );
}

/** How far an item's document has been made into pages, and what was left out. */
export function Splitting({ item }: { item: Item }): ReactNode {
  const {
    data: document,
    error,
    refetch,
  } = useQuery({
    queryKey: [ITEMS, "document", item.id],
    enabled: ({ state }) => state.data !== null,
    queryFn: () => readDocument(item.id),
    refetchInterval: ({ state: { data } }) =>
      data && data.pagesDone < data.pages ? SPLITTING_POLL_MS : false,
  });
  const remaining = document ? document.pages - document.pagesDone : undefined;
  const behind =
    remaining !== undefined && remaining < (item.progress?.splitting ?? 0);
  useEffect(() => void (behind && refreshItems()), [behind, remaining]);
  return (
    <>
      <Failure error={error} retry={refetch} />
      {document && document.pagesDone < document.pages && (
        <Progress document={document} />
      )}
      {document && document.warnings.length > 0 && (
        <DocumentWarnings document={document} />
      )}
    </>
  );
}
