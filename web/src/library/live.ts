import { queryOptions } from "@tanstack/react-query";
import { useEffect } from "react";
import { api } from "../api/clients";
import { followEvents, OCCASIONAL_EVENTS } from "../api/events";
import { queryClient } from "../api/queries";
import { coalesced } from "../state/Store";

/** Every query that shows items has a key that starts with this. */
export const ITEMS = "items";
/** No event tells of a page that has been split from a document. */
export const SPLITTING_POLL_MS = 1500;

export function itemQuery(itemId: string) {
  return queryOptions({
    queryKey: [ITEMS, "one", itemId],
    queryFn: () => api.items.getItem({ itemId }),
    select: ({ item }) => item,
  });
}

const TYPES = [...OCCASIONAL_EVENTS, "annotations.saved"];
/** A large import ends a job every moment. */
const REST_MS = 1000;

export const refreshItems = coalesced(async () => {
  await queryClient.invalidateQueries({ queryKey: [ITEMS] });
  await new Promise((resolve) => setTimeout(resolve, REST_MS));
});

/** Reads the items on screen again when the workspace, or only `itemId`, changes. */
export function useLiveItems(itemId?: string): void {
  useEffect(
    () =>
      followEvents(
        { types: TYPES },
        ({ type, data }) =>
          void (
            type !== "stream.checkpoint" &&
            (!itemId || (data.itemId ?? itemId) === itemId) &&
            refreshItems()
          ),
      ),
    [itemId],
  );
}
