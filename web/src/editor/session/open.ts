import { Code, ConnectError } from "@connectrpc/connect";
import { api } from "../../api/clients";
import { isUnreachable } from "../../api/errors";
import { pageName } from "../../api/items";
import { rightsOf } from "../../api/roles";
import { addressAdministrator } from "../../api/wording";
import type { GetAuthMeResponse } from "../../gen/scribe/v1/auth_pb";
import type { Item, ItemImage } from "../../gen/scribe/v1/item_pb";
import { fetchAhead, loadPicture, type Picture } from "../scan/picture";
import type { StoredPage } from "./PageReader";
import { PageSync } from "./PageSync";
import { ReviewWatch } from "./ReviewWatch";
import { Session } from "./Session";
import { dropWork, type Place } from "./storage";

export interface OpenPage {
  session: Session;
  me: GetAuthMeResponse;
  item: Item;
  image: ItemImage;
  picture: Promise<Picture>;
}

type Scan = Pick<OpenPage, "item" | "image" | "picture">;

const PAGES_AT_HAND = 6;

/** The page on screen, and pages that were left with work that is still being saved. */
const sessions = new Set<Session>();
/** The neighbours of the page on screen and pages just left, the latest last. These open without a network. */
const atHand = new Map<
  bigint,
  Pick<OpenPage, "me" | "item" | "image"> & { stored: StoredPage }
>();
const openings = new WeakMap<
  Session,
  Pick<OpenPage, "me" | "item" | "image">
>();

function saveAll(): void {
  for (const { page } of sessions)
    if (page.hasWork || page.state.trouble) page.saveNow();
}

addEventListener("online", saveAll);
document.addEventListener("visibilitychange", saveAll);
addEventListener("beforeunload", (event) => {
  saveAll();
  if ([...sessions].some(({ page }) => page.hasWork)) event.preventDefault();
});

export function placeOf(me: GetAuthMeResponse, itemImageId: bigint): Place {
  return {
    userId: String(me.user?.id),
    workspaceId: String(me.workspace?.id),
    imageId: String(itemImageId),
  };
}

function sessionAt({ userId, imageId }: Place): Session | undefined {
  return [...sessions].find(
    ({ page: { place } }) =>
      place.userId === userId && place.imageId === imageId,
  );
}

function forget(session: Session): void {
  sessions.delete(session);
  session.page.discard();
}

function keepAtHand(
  page: Pick<OpenPage, "me" | "item" | "image">,
  stored: StoredPage,
): void {
  atHand.delete(page.image.id);
  atHand.set(page.image.id, { ...page, stored });
  for (const id of [...atHand.keys()].slice(0, -PAGES_AT_HAND))
    atHand.delete(id);
}

function withPicture(item: Item, image: ItemImage, manifestJson: string): Scan {
  const picture = loadPicture(image, manifestJson);
  // The scan pane reports the failure, once it is there.
  picture.catch(() => undefined);
  return { item, image, picture };
}

/** The scan starts loading here, while a large page's text is still on its way. */
export async function findScan(
  itemImageId: bigint,
  signal: AbortSignal,
): Promise<Scan> {
  const { item, manifestJson } = await api.items.getEditorManifest(
    { itemImageId },
    { signal },
  );
  const image = item?.images.find(({ id }) => id === itemImageId);
  if (!item || !image)
    throw new ConnectError("the page is not in its item", Code.NotFound);
  return withPicture(item, image, manifestJson);
}

async function load(
  itemImageId: bigint,
  signal: AbortSignal,
): Promise<[GetAuthMeResponse, Scan, StoredPage]> {
  try {
    return await Promise.all([
      api.auth.getAuthMe({}, { signal }),
      findScan(itemImageId, signal),
      api.annotations.getAnnotationPage({ itemImageId }, { signal }),
    ]);
  } catch (error) {
    const known = isUnreachable(error) && atHand.get(itemImageId);
    if (!known) throw error;
    return [known.me, withPicture(known.item, known.image, "{}"), known.stored];
  }
}

export async function openPage(
  itemImageId: bigint,
  signal: AbortSignal,
): Promise<OpenPage> {
  for (const left of sessions) {
    const opening = openings.get(left);
    if (opening) keepAtHand(opening, left.page.stored);
  }
  const [me, scan, stored] = await load(itemImageId, signal);
  const { item, image } = scan;
  addressAdministrator(!!me.user?.isAdmin);
  for (const left of sessions)
    if (!left.page.hasWork && !left.shown) forget(left);

  const place = placeOf(me, itemImageId);
  let session = sessionAt(place);
  if (session) session.set({ wantsFocus: true });
  else {
    const page = new PageSync(
      place,
      `${item.name}, ${pageName(image)}`,
      stored,
      image,
    );
    const review =
      me.authType === "review_session"
        ? undefined
        : new ReviewWatch(page, item, image);
    session = new Session(page, rightsOf(me.workspace?.role), review);
    sessions.add(session);
    await session.takeUpWork();
  }
  openings.set(session, { me, item, image });
  return { session, me, ...scan };
}

/** So that Page Down and Page Up still work when the network has gone. */
export async function fetchNeighbours(
  { me, item, image }: OpenPage,
  signal: AbortSignal,
): Promise<void> {
  const at = item.images.indexOf(image);
  for (const next of [item.images[at + 1], item.images[at - 1]]) {
    if (!next) continue;
    if (atHand.get(next.id)?.stored.revision !== next.revision)
      keepAtHand(
        { me, item, image: next },
        await api.annotations.getAnnotationPage(
          { itemImageId: next.id },
          { signal },
        ),
      );
    await fetchAhead(next);
  }
}

/** Gives up the unsaved work on a page that is gone. */
export async function discardWork(place: Place): Promise<void> {
  const session = sessionAt(place);
  if (session) forget(session);
  await dropWork(place);
}
