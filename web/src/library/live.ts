import { useEffect } from "react";
import { followEvents, OCCASIONAL_EVENTS } from "../api/events";
import { ITEMS } from "../api/itemQuery";
import { queryClient } from "../api/queries";
import { coalesced } from "../state/Store";

/** No event tells of a page that has been split from a document. */
export const SPLITTING_POLL_MS = 1500;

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
