import { queryOptions } from "@tanstack/react-query";
import { api } from "./clients";

/** Every query that shows items has a key that starts with this. */
export const ITEMS = "items";

export function itemQuery(itemId: string) {
  return queryOptions({
    queryKey: [ITEMS, "one", itemId],
    queryFn: () => api.items.getItem({ itemId }),
    select: ({ item }) => item,
  });
}
