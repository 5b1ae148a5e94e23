import { infiniteQueryOptions } from "@tanstack/react-query";
import { api } from "../api/clients";
import type { SearchTarget } from "../api/links";
import type { SearchResponse } from "../gen/scribe/v1/item_pb";

/** An answer can be empty and still have a token. That is not yet "nothing found". */
async function nextHits(
  { q: query, fuzzy, itemId, collection }: SearchTarget,
  pageToken: string,
  signal: AbortSignal,
): Promise<SearchResponse> {
  let answer: SearchResponse | undefined;
  do
    answer = await api.items.search(
      {
        query,
        fuzzy,
        itemId,
        collection,
        pageToken: answer?.nextPageToken ?? pageToken,
      },
      { signal },
    );
  while (!answer.hits.length && answer.nextPageToken);
  return answer;
}

export function hitsQuery(target: SearchTarget) {
  return infiniteQueryOptions({
    queryKey: ["search", target],
    queryFn: ({ pageParam, signal }) => nextHits(target, pageParam, signal),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    select: ({ pages }) => pages.flatMap((page) => page.hits),
  });
}
