import { useEffect } from "react";
import { followEvents, OCCASIONAL_EVENTS } from "../api/events";
import { queryClient } from "../api/queries";
import { coalesced } from "../state/Store";

/** Every query that shows items has a key that starts with this. */
export const ITEMS = "items";

const TYPES = [...OCCASIONAL_EVENTS, "annotations.saved"];
/** A large import ends a job every moment. */
const REST_MS = 1000;

const refresh = coalesced(async () => {
  await queryClient.invalidateQueries({ queryKey: [ITEMS] });
  await new Promise((resolve) => setTimeout(resolve, REST_MS));
});

/** Reads the items on screen again when the workspace, or only `itemId`, changes. */
export function useLiveItems(itemId?: string): void {
  useEffect(
    () => followEvents({ types: TYPES }, ({ type, data }) => void (type !== "stream.checkpoint" && (!itemId || (data.itemId ?? itemId) === itemId) && refresh())),
    [itemId],
  );
}
