import { Code } from "@connectrpc/connect";
import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { unless } from "../api/errors";
import { allPages } from "../api/queries";
import { showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Loaded } from "../forms/Loaded";
import type { TrashEntry } from "../gen/scribe/v1/trash_pb";
import { Button, formatTime, Notice } from "../theme";
import { Remove, Section, Table } from "./Section";

const nameOf = (entry: TrashEntry): string => entry.name || entry.itemName;

function RestoreDialog({ entry }: { entry: TrashEntry }): ReactNode {
  return (
    <FormDialog
      title={`Restore ${nameOf(entry)}?`}
      verb="Restore"
      submit={() =>
        api.trash.restoreFromTrash({ entryId: entry.id }, SLOW_CALL)
      }
    >
      <p>
        {entry.kind === "image"
          ? "The page gets this image back and keeps its text. Its present image goes to the trash."
          : "It comes back to its place, with its text and history."}
      </p>
      {entry.published && (
        <Notice tone="warning">
          It was published, and will be public again at the same addresses
          {entry.kind === "page" && ", unless its item has become private"}.
        </Notice>
      )}
    </FormDialog>
  );
}

async function emptyTrash(newest: bigint): Promise<void> {
  const pages = await allPages(api.trash.listTrash);
  for (const { id } of pages.flatMap(({ entries }) => entries))
    if (id <= newest)
      await api.trash
        .deleteFromTrash({ entryId: id }, SLOW_CALL)
        .catch(unless(Code.NotFound));
}

export function Trash(): ReactNode {
  const query = useInfiniteQuery({
    queryKey: ["trash"],
    queryFn: ({ pageParam }) => api.trash.listTrash({ pageToken: pageParam }),
    initialPageParam: "",
    getNextPageParam: (page) => page.nextPageToken || undefined,
    select: ({ pages }) => pages.flatMap((page) => page.entries),
  });
  // What a colleague deletes after the list was seen stays.
  const newest = query.data?.[0]?.id;
  const emptying = newest !== undefined && (
    <FormDialog
      title="Empty the trash?"
      verb="Delete for good"
      danger
      submit={() => emptyTrash(newest)}
    >
      <p>Everything in it is deleted, and cannot be restored.</p>
    </FormDialog>
  );
  return (
    <Section
      title="Trash"
      about="Deleted items, removed pages and replaced images. They are private, and count in the quota until they are deleted for good."
      other={
        emptying && (
          <Button onClick={() => showDialog(emptying)}>Empty the trash</Button>
        )
      }
    >
      <Loaded query={query}>
        {(entries) => (
          <Table columns={["What", "Kept until"]} empty="The trash is empty.">
            {entries.map((entry) => (
              <tr key={entry.id}>
                <td>
                  <strong>
                    <bdi>{nameOf(entry)}</bdi>
                  </strong>
                  <small>
                    {entry.kind === "item" ? (
                      "An item"
                    ) : (
                      <>
                        {entry.kind === "page" ? "A page" : "An image"} of{" "}
                        <bdi>{entry.itemName}</bdi>
                      </>
                    )}
                    , put here by <bdi>{entry.authorName}</bdi>.
                  </small>
                </td>
                <td className="brief muted">{formatTime(entry.expiresAt)}</td>
                <td>
                  <Button
                    aria-label={`Restore ${nameOf(entry)}`}
                    onClick={() => showDialog(<RestoreDialog entry={entry} />)}
                  >
                    Restore
                  </Button>
                  <Remove
                    verb="Delete"
                    name={`${nameOf(entry)} for good`}
                    remove={() =>
                      api.trash.deleteFromTrash(
                        { entryId: entry.id },
                        SLOW_CALL,
                      )
                    }
                  >
                    It cannot be restored afterwards.
                  </Remove>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
      {query.hasNextPage && (
        <Button onClick={() => void query.fetchNextPage()}>Show more</Button>
      )}
    </Section>
  );
}
