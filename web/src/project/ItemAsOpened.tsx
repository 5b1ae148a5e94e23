import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { api } from "../api/clients";
import { closeDialog } from "../forms/dialogs";
import { Failure } from "../forms/Loaded";
import type { Item } from "../gen/scribe/v1/item_pb";
import { Dialog } from "../theme";

/** Gives a dialog the item as it was on opening. It is not read again, so the server can tell what the person has not seen. */
export function ItemAsOpened({
  itemId,
  onClose = closeDialog,
  children,
}: {
  itemId: string;
  onClose?: () => void;
  children: (item: Item) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ["item as opened", useId(), itemId],
    queryFn: () => api.items.getItem({ itemId }),
    staleTime: "static",
    gcTime: 0,
  });
  if (data?.item) return children(data.item);
  return (
    error && (
      <Dialog title="The item cannot be opened" onClose={onClose}>
        <Failure error={error} retry={refetch} />
      </Dialog>
    )
  );
}
