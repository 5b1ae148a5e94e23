import {
  keepPreviousData,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useSearchParams } from "wouter";
import { api } from "../api/clients";
import { ITEMS } from "../api/itemQuery";
import { itemLink, searchLink } from "../api/links";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { Failure, Loaded } from "../forms/Loaded";
import type { ItemSummary } from "../gen/scribe/v1/item_pb";
import { AddDialog, addDropped } from "../ingest/AddDialog";
import { useDrop } from "../ingest/DropZone";
import { addSample, sampleUrl } from "../ingest/sample";
import { Unfinished } from "../ingest/Unfinished";
import { CollectionMenu } from "../project/CollectionMenu";
import { Collections, Trail } from "../project/Collections";
import { Overview } from "../project/Overview";
import { collectionScope } from "../project/scope";
import { StateBar } from "../project/states";
import { Button, Check } from "../theme";
import { ItemMenu } from "./ItemMenu";
import { SPLITTING_POLL_MS, useLiveItems } from "./live";
import { hasWorkLeft, ProgressBadges, summaryOf } from "./Progress";
import { Thumbnail } from "./Thumbnail";
import "./library.css";

function ItemCard({ item }: { item: ItemSummary }): ReactNode {
  return (
    <li className="tile item">
      <Thumbnail image={item.previewImage} />
      <StateBar progress={item.progress} />
      <div className="caption">
        <Link dir="auto" href={itemLink(item.id)} title={item.name}>
          {item.name}
        </Link>
        <p className="muted">
          {summaryOf(item.progress)}
          {item.assigneeName && (
            <>
              {" "}
              · <bdi>{item.assigneeName}</bdi>
            </>
          )}
        </p>
        <ItemMenu item={item} />
      </div>
      <ProgressBadges progress={item.progress} card />
    </li>
  );
}

function Welcome(): ReactNode {
  const member = useMember();
  const sample = useMutation({ mutationFn: addSample });
  return (
    <section className="welcome">
      <img src={sampleUrl} alt="" />
      <h2>Nothing here yet</h2>
      {member.rights.ingest ? (
        <>
          <p className="muted">
            Drop scans, a folder or a PDF on this page. A model reads them, you
            correct the text, and Scribe publishes it as IIIF.
          </p>
          <div className="choices">
            <Button
              variant="primary"
              onClick={() =>
                showDialog(<AddDialog place={{ collection: "" }} />)
              }
            >
              Add your scans
            </Button>
            <Button disabled={sample.isPending} onClick={() => sample.mutate()}>
              Try a sample page
            </Button>
          </div>
          <Failure error={sample.error} />
        </>
      ) : (
        <p className="muted">
          Items will appear here as your colleagues add them.
        </p>
      )}
    </section>
  );
}

export function Library(): ReactNode {
  const member = useMember();
  const [typed, setTyped] = useState("");
  const query = typed.trim();
  const collection = useSearchParams()[0].get("collection") ?? "";
  const [mine, setMine] = useState(false);
  const listed = useQuery({
    queryKey: [ITEMS, "collections", collection],
    queryFn: () => api.project.listCollections({ parent: collection }),
  }).data;
  // Inside a collection, the order of its folders matters more than what is new.
  const filter = {
    query,
    collection,
    assigneeId: mine ? member.user.id : 0n,
    oldestFirst: !!collection,
  };
  const items = useInfiniteQuery({
    queryKey: [ITEMS, "list", query, collection, mine],
    queryFn: ({ pageParam, signal }) =>
      api.items.listItems(
        { ...filter, pageSize: 60, pageToken: pageParam },
        { signal },
      ),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      state.data?.pages.some((page) =>
        page.items.some(({ progress }) => progress?.splitting),
      )
        ? SPLITTING_POLL_MS
        : false,
  });
  useLiveItems();
  const drop = useDrop((chosen) => addDropped(chosen, { collection }));
  const name = collection.split("/").at(-1) || "Library";
  const isCorrecting =
    member.rights.edit && hasWorkLeft(listed?.whole?.progress);
  const empty =
    !typed &&
    !collection &&
    !mine &&
    items.data?.length === 0 &&
    !items.isPlaceholderData;
  return (
    <main className="screen" {...(member.rights.ingest && drop.target)}>
      <title>{`${name} · Scribe`}</title>
      <div className="masthead">
        <div>
          {collection && (
            <Trail path={collection.split("/").slice(0, -1).join("/")} />
          )}
          <h1>
            <bdi>{name}</bdi>
          </h1>
        </div>
        {!empty && member.rights.edit && (
          <Check
            label="Assigned to me"
            checked={mine}
            onChange={(event) => setMine(event.target.checked)}
          />
        )}
        {!empty && (
          <input
            className="input search"
            type="search"
            aria-label="Find by name"
            placeholder="Find by name"
            maxLength={200}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
        {member.rights.ingest && (
          <Button
            variant={empty || isCorrecting ? "plain" : "primary"}
            icon={Plus}
            onClick={() => showDialog(<AddDialog place={{ collection }} />)}
          >
            Add an item
          </Button>
        )}
        {!!listed?.whole?.items && <CollectionMenu collection={listed.whole} />}
      </div>
      <Overview
        key={collection}
        scope={collectionScope(collection)}
        progress={listed?.whole?.progress}
      />
      {listed && !query && !mine && (
        <Collections collections={listed.collections} />
      )}
      <Unfinished />
      <Failure error={drop.error} />
      <Loaded query={items}>
        {(found) => {
          if (empty) return <Welcome />;
          if (!found.length && !query)
            return (
              !items.isPlaceholderData && (
                <p className="loading muted">
                  {mine
                    ? "Nothing here is assigned to you."
                    : "No item is in this collection."}
                </p>
              )
            );
          if (!found.length)
            return (
              <p className="loading muted">
                <span>
                  No item has <q>{query}</q> in its name.
                </span>{" "}
                <Link href={searchLink({ q: query, collection })}>
                  Search the text
                </Link>
              </p>
            );
          return (
            <ul className="tiles" aria-label="Items">
              {found.map((item) => (
                <ItemCard key={item.id} item={item} />
              ))}
            </ul>
          );
        }}
      </Loaded>
      {items.hasNextPage && (
        <div className="choices">
          <Button
            disabled={items.isFetchingNextPage}
            onClick={() => items.fetchNextPage()}
          >
            Show more
          </Button>
        </div>
      )}
    </main>
  );
}
