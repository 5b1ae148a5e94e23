import { keepPreviousData, useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { api } from "../api/clients";
import { itemLink, searchLink } from "../api/links";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { Failure, Loaded } from "../forms/Loaded";
import type { ItemSummary } from "../gen/scribe/v1/item_pb";
import { AddDialog } from "../ingest/AddDialog";
import { useDrop } from "../ingest/DropZone";
import { loneDocument, select } from "../ingest/files";
import { isLone, startUpload } from "../ingest/FilesForm";
import { addSample, sampleUrl } from "../ingest/sample";
import { Unfinished } from "../ingest/Unfinished";
import { Button } from "../theme";
import { ItemMenu } from "./ItemMenu";
import { ITEMS, SPLITTING_POLL_MS, useLiveItems } from "./live";
import { ProgressBadges, summaryOf } from "./Progress";
import { Thumbnail } from "./Thumbnail";
import "./library.css";

function ItemCard({ item }: { item: ItemSummary }): ReactNode {
  const { images = 0, corrected = 0 } = item.progress ?? {};
  return (
    <li className="tile item">
      <Thumbnail image={item.previewImage} />
      <progress aria-label="Pages corrected" max={images || 1} value={corrected} />
      <div className="caption">
        <Link dir="auto" href={itemLink(item.id)} title={item.name}>{item.name}</Link>
        <p className="muted">{summaryOf(item.progress)}</p>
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
          <p className="muted">Drop scans, a folder or a PDF on this page. A model reads them, you correct the text, and Scribe publishes it as IIIF.</p>
          <div className="choices">
            <Button variant="primary" onClick={() => showDialog(<AddDialog />)}>Add your scans</Button>
            <Button disabled={sample.isPending} onClick={() => sample.mutate(member)}>Try a sample page</Button>
          </div>
          <Failure error={sample.error} />
        </>
      ) : <p className="muted">Items will appear here as your colleagues add them.</p>}
    </section>
  );
}

export function Library(): ReactNode {
  const member = useMember();
  const [typed, setTyped] = useState("");
  const query = typed.trim();
  const items = useInfiniteQuery({
    queryKey: [ITEMS, "list", query],
    queryFn: ({ pageParam, signal }) => api.items.listItems({ query, pageSize: 60, pageToken: pageParam }, { signal }),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.pages.some((page) => page.items.some(({ progress }) => progress?.splitting)) ? SPLITTING_POLL_MS : false),
  });
  useLiveItems();
  const drop = useDrop(async (chosen) => {
    const [document, dropped] = [await loneDocument(chosen), select(chosen)];
    if (document) showDialog(<AddDialog droppedDocument={document} />);
    else if (isLone(dropped)) startUpload(member, dropped.pages, 0n);
    else showDialog(<AddDialog dropped={dropped} />);
  });
  const empty = !typed && items.data?.length === 0 && !items.isPlaceholderData;
  return (
    <main className="screen" {...(member.rights.ingest && drop.target)}>
      <title>Library · Scribe</title>
      <div className="masthead">
        <h1>Library</h1>
        {!empty && <input className="input search" type="search" aria-label="Find by name" placeholder="Find by name" maxLength={200} value={typed} onChange={(event) => setTyped(event.target.value)} />}
        {member.rights.ingest && <Button variant={empty ? "plain" : "primary"} icon={Plus} onClick={() => showDialog(<AddDialog />)}>Add an item</Button>}
      </div>
      <Unfinished />
      <Failure error={drop.error} />
      <Loaded query={items}>
        {(found) => {
          if (empty) return <Welcome />;
          if (!found.length) return query && <p className="loading muted"><span>No item has <q>{query}</q> in its name.</span> <Link href={searchLink({ q: query })}>Search the text</Link></p>;
          return <ul className="tiles" aria-label="Items">{found.map((item) => <ItemCard key={item.id} item={item} />)}</ul>;
        }}
      </Loaded>
      {items.hasNextPage && <div className="choices"><Button disabled={items.isFetchingNextPage} onClick={() => items.fetchNextPage()}>Show more</Button></div>}
    </main>
  );
}
