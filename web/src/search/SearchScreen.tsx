import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { itemQuery } from "../api/itemQuery";
import {
  itemLink,
  libraryLink,
  searchLink,
  type SearchTarget,
} from "../api/links";
import { queryClient } from "../api/queries";
import { Loaded } from "../forms/Loaded";
import { Button, Check, count, Spinner } from "../theme";
import { Hit } from "./Hit";
import { hitsQuery } from "./hits";
import "./search.css";

function Scope({
  itemId,
  collection,
  ...rest
}: Required<SearchTarget>): ReactNode {
  const name =
    useQuery({ ...itemQuery(itemId), enabled: !!itemId }).data?.name ??
    "one item";
  const scope = itemId ? (
    <Link href={itemLink(itemId)}>
      <bdi>{name}</bdi>
    </Link>
  ) : (
    <Link href={libraryLink(collection)}>
      <bdi>{collection}</bdi>
    </Link>
  );
  return (
    <p>
      In {scope} · <Link href={searchLink(rest)}>Search all items</Link>
    </p>
  );
}

function SearchForm({ target }: { target: Required<SearchTarget> }): ReactNode {
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState(target.q);
  // Back and Forward change the address under the form.
  const [shown, setShown] = useState(target.q);
  if (shown !== target.q) {
    setShown(target.q);
    setTyped(target.q);
  }

  function search(fuzzy: boolean): void {
    const q = typed.trim();
    if (q === target.q && fuzzy === target.fuzzy)
      void queryClient.invalidateQueries({
        queryKey: hitsQuery(target).queryKey,
      });
    else navigate(searchLink({ ...target, q, fuzzy }), { replace: !target.q });
  }

  return (
    <form
      className="search-form"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        search(target.fuzzy);
      }}
    >
      <input
        className="input"
        type="search"
        dir="auto"
        aria-label="Text to find"
        placeholder="Text to find"
        maxLength={500}
        autoFocus={!target.q}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <Button type="submit" variant="primary" icon={Search}>
        Search
      </Button>
      <Check
        label="Allow for OCR errors"
        checked={target.fuzzy}
        onChange={(event) => search(event.target.checked)}
      />
    </form>
  );
}

function Tips(): ReactNode {
  return (
    <dl className="search-tips">
      <dt>ferry harbour</dt>
      <dd>Pages with both words, whatever their case and accents</dd>
      <dt>"morning post"</dt>
      <dd>That phrase, even across a line break</dd>
      <dt>harb*</dt>
      <dd>Words that start that way</dd>
    </dl>
  );
}

function Results({ target }: { target: SearchTarget }): ReactNode {
  const query = useInfiniteQuery(hitsQuery(target));
  const { data, hasNextPage, isFetchingNextPage } = query;
  return (
    <>
      <p className="muted" role="status">
        {data &&
          (data.length ? (
            `${hasNextPage ? "The first" : "Found on"} ${count(data.length, "page")}`
          ) : (
            <>
              No page matches <bdi className="asked">{target.q}</bdi>
            </>
          ))}
      </p>
      <Loaded query={query}>
        {(hits) =>
          hits.length ? (
            <ol className="hits" aria-label="Results">
              {hits.map((hit) => (
                <Hit key={hit.image?.id} hit={hit} />
              ))}
            </ol>
          ) : (
            <Tips />
          )
        }
      </Loaded>
      {hasNextPage && (
        <div className="choices">
          <Button
            aria-busy={isFetchingNextPage}
            onClick={() => isFetchingNextPage || query.fetchNextPage()}
          >
            {isFetchingNextPage && <Spinner />}Show more
          </Button>
        </div>
      )}
    </>
  );
}

/** The address holds the whole search, so that it can be shared, and Back returns to it from the editor. */
export function SearchScreen(): ReactNode {
  const [address] = useSearchParams();
  const target = {
    q: address.get("q")?.trim() ?? "",
    fuzzy: address.get("fuzzy") === "true",
    itemId: address.get("itemId") ?? "",
    collection: address.get("collection") ?? "",
  };
  return (
    <main className="screen searching">
      <title>{`${target.q || "Search"} · Scribe`}</title>
      <div className="masthead">
        <div>
          <h1>Search</h1>
          {target.itemId || target.collection ? (
            <Scope {...target} />
          ) : (
            <p>In the text of every item in this workspace</p>
          )}
        </div>
      </div>
      <SearchForm target={target} />
      {target.q ? <Results target={target} /> : <Tips />}
    </main>
  );
}
