/** A page's place in its item, and the pages that open without a network. Nothing here grows with the item. */
import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { api } from "../../api/clients";
import type { GetAuthMeResponse } from "../../gen/scribe/v1/auth_pb";
import type {
  GetItemImageResponse,
  ItemImage,
} from "../../gen/scribe/v1/item_pb";
import { fetchAhead } from "../scan/picture";
import type { StoredPage } from "./PageReader";

export interface ImageInItem extends GetItemImageResponse {
  image: ItemImage;
}

/** All that it takes to open a page. */
export interface LoadedPage {
  me: GetAuthMeResponse;
  inItem: ImageInItem;
  stored: StoredPage;
}

const PAGES_AT_HAND = 6;

/** The neighbours of the page on screen and pages just left, the latest last. */
const atHand = new Map<bigint, LoadedPage>();

export async function findImage(
  itemImageId: bigint,
  call: CallOptions,
): Promise<ImageInItem> {
  const found = await api.items.getItemImage({ itemImageId }, call);
  if (!found.image) throw new ConnectError("no such page", Code.NotFound);
  return { ...found, image: found.image };
}

export function hasOtherPages({ previous, next }: ImageInItem): boolean {
  return !!(previous ?? next);
}

/** The page with this number or, where its file has not arrived, the next that has. */
export async function pageNumbered(
  { image, lastSequence }: ImageInItem,
  sequence: number,
): Promise<ItemImage | undefined> {
  if (!Number.isInteger(sequence) || sequence < 1 || sequence > lastSequence)
    return undefined;
  const { images } = await api.items.listItemImages({
    itemId: image.itemId,
    fromSequence: sequence,
    pageSize: 1,
  });
  return images[0];
}

export function pageAtHand(itemImageId: bigint): LoadedPage | undefined {
  return atHand.get(itemImageId);
}

export function keepAtHand(page: LoadedPage): void {
  const { id } = page.inItem.image;
  atHand.delete(id);
  atHand.set(id, page);
  for (const old of [...atHand.keys()].slice(0, -PAGES_AT_HAND))
    atHand.delete(old);
}

/** So that Page Down and Page Up still work when the network has gone. */
export async function fetchNeighbours(
  { me, inItem: { next, previous } }: Omit<LoadedPage, "stored">,
  signal: AbortSignal,
): Promise<void> {
  for (const image of [next, previous]) {
    if (!image) continue;
    const itemImageId = image.id;
    if (atHand.get(itemImageId)?.stored.revision !== image.revision) {
      const [inItem, stored] = await Promise.all([
        findImage(itemImageId, { signal }),
        api.annotations.getAnnotationPage({ itemImageId }, { signal }),
      ]);
      keepAtHand({ me, inItem, stored });
    }
    await fetchAhead(image);
  }
}
