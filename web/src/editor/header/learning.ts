import { queryClient } from "../../api/queries";
import { learningQuery } from "../../project/hands/learning";
import { collectionScope, itemScope, type Scope } from "../../project/scope";
import type { ImageInItem } from "../session/neighbours";

/** The pages whose hand the editor may suggest learning. */
export function learningScope({
  image,
  itemName,
  collection,
}: ImageInItem): Scope {
  return collection
    ? collectionScope(collection)
    : itemScope({ id: image.itemId, name: itemName, collection });
}

/** The server counts over all those pages, so this is asked when one is approved, and not when one is opened. */
export function askAboutLearning(inItem: ImageInItem): void {
  void queryClient.prefetchQuery(
    learningQuery(learningScope(inItem).selection),
  );
}
