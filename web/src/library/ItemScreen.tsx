import { Code } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { Download, ExternalLink, Globe, Plus, Search } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { hasCode } from "../api/errors";
import { itemQuery } from "../api/itemQuery";
import { searchLink } from "../api/links";
import { useMember } from "../app/member";
import { Copyable } from "../forms/Copyable";
import { showDialog } from "../forms/dialogs";
import { Failure, Loaded } from "../forms/Loaded";
import type { Item } from "../gen/scribe/v1/item_pb";
import { AddDialog, addDropped } from "../ingest/AddDialog";
import { useDrop } from "../ingest/DropZone";
import { Unfinished } from "../ingest/Unfinished";
import { Trail } from "../project/Collections";
import { Overview } from "../project/Overview";
import { Record } from "../project/Record";
import { itemScope } from "../project/scope";
import { Withheld } from "../project/states";
import { Blank, Button, formatDate, Notice } from "../theme";
import { ExportDialog } from "./ExportDialog";
import { ItemMenu } from "./ItemMenu";
import { useLiveItems } from "./live";
import { PageTile } from "./PageTile";
import { hasWorkLeft, ProgressBadges, summaryOf } from "./Progress";
import { PublishDialog } from "./PublishDialog";
import { Splitting } from "./Splitting";

/** A manifest's item has the manifest's pages. */
const takesPages = (item: Item): boolean => item.sourceType !== "manifest";

function Heading({ item }: { item: Item }): ReactNode {
  const { release } = useMember().rights;
  const unpublished =
    !item.withheld &&
    item.images.some(
      ({ revision, publishedRevision, withheld }) =>
        !withheld && publishedRevision < revision,
    );
  return (
    <div className="masthead">
      <div>
        <title>{`${item.name} · Scribe`}</title>
        {item.collection && <Trail path={item.collection} />}
        <h1>
          <bdi>{item.name}</bdi>
        </h1>
        <p className="facts">
          {summaryOf(item.progress)} · Added {formatDate(item.createdAt)}{" "}
          <ProgressBadges progress={item.progress} />
        </p>
      </div>
      {item.images.length > 0 && (
        <Link
          className="button"
          href={searchLink({ itemId: item.id })}
          aria-label="Search this item"
        >
          <Search aria-hidden />
          Search
        </Link>
      )}
      {release && takesPages(item) && (
        <Button
          icon={Plus}
          onClick={() =>
            showDialog(<AddDialog place={{ collection: "", item }} />)
          }
        >
          Add pages
        </Button>
      )}
      {item.images.length > 0 && (
        <Button
          icon={Download}
          onClick={() => showDialog(<ExportDialog item={item} />)}
        >
          Export
        </Button>
      )}
      {release && unpublished && (
        <Button
          variant={hasWorkLeft(item.progress) ? "plain" : "primary"}
          icon={Globe}
          onClick={() => showDialog(<PublishDialog item={item} />)}
        >
          {item.manifestUrl ? "Publish changes" : "Publish"}
        </Button>
      )}
      <ItemMenu item={item} />
    </div>
  );
}

export function ItemScreen({ itemId }: { itemId: string }): ReactNode {
  const query = useQuery(itemQuery(itemId));
  useLiveItems(itemId);
  const { release } = useMember().rights;
  const drop = useDrop((chosen) => {
    const item = query.data;
    if (!item || !takesPages(item))
      throw new Error(
        "Pages cannot be added to an item from an IIIF manifest.",
      );
    return addDropped(chosen, { collection: "", item });
  });
  if (hasCode(query.error, Code.NotFound)) {
    return (
      <Blank
        title="This item cannot be opened"
        text="It was deleted, or it belongs to another workspace."
      >
        <Link className="button" href="/">
          Go to the library
        </Link>
      </Blank>
    );
  }
  return (
    <main className="screen" {...(release && query.data && drop.target)}>
      <Loaded query={query}>
        {(item) => (
          <>
            <Heading item={item} />
            {item.withheld && (
              <Notice tone="warning">
                <Withheld by={item.withheld} />
              </Notice>
            )}
            <Record item={item} />
            <Overview scope={itemScope(item)} progress={item.progress} />
            {item.manifestUrl && (
              <div className="manifest">
                <a href={item.homepageUrl} target="_blank" rel="noreferrer">
                  Reading page <ExternalLink aria-hidden />
                </a>
                <Copyable
                  label="Address of the reading page"
                  value={item.homepageUrl}
                />
                <a href={item.manifestUrl} target="_blank" rel="noreferrer">
                  Public IIIF manifest <ExternalLink aria-hidden />
                </a>
                <Copyable
                  label="Address of the manifest"
                  value={item.manifestUrl}
                />
              </div>
            )}
            <Failure error={drop.error} />
            <Unfinished item={item} />
            {item.sourceType === "upload" && <Splitting item={item} />}
            <ol className="tiles pages" aria-label="Pages">
              {item.images.map((image, at) => (
                <PageTile
                  key={image.id}
                  image={image}
                  number={at + 1}
                  collection={item.collection}
                />
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </main>
  );
}
