import { useQuery } from "@tanstack/react-query";
import { useId } from "react";
import type { Item } from "../gen/scribe/v1/item_pb";
import { api } from "./clients";

/** The item as it was when a dialog opened. It is not read again, so the server can tell what the person has not seen. */
export function useItemAsOpened(itemId: string): Item | undefined {
  return useQuery({
    queryKey: ["item as opened", useId(), itemId],
    queryFn: () => api.items.getItem({ itemId }),
    staleTime: "static",
    gcTime: 0,
  }).data?.item;
}
