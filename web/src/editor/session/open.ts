import { api } from "../../api/clients";
import { isUnreachable } from "../../api/errors";
import { pageName } from "../../api/items";
import { rightsOf } from "../../api/roles";
import { addressAdministrator } from "../../api/wording";
import type { GetAuthMeResponse } from "../../gen/scribe/v1/auth_pb";
import { loadPicture, type Picture } from "../scan/picture";
import {
  findImage,
  type ImageInItem,
  keepAtHand,
  type LoadedPage,
  pageAtHand,
} from "./neighbours";
import type { StoredPage } from "./PageReader";
import { PageSync } from "./PageSync";
import { ReviewWatch } from "./ReviewWatch";
import { Session } from "./Session";
import { dropWork, type Place } from "./storage";

interface Scan {
  inItem: ImageInItem;
  picture: Promise<Picture>;
}

export interface OpenPage extends Scan {
  session: Session;
  me: GetAuthMeResponse;
}

/** The page on screen, and pages that were left with work that is still being saved. */
const sessions = new Map<Session, Pick<OpenPage, "me" | "inItem">>();

function saveAll(): void {
  for (const { page } of sessions.keys())
    if (page.hasWork || page.state.trouble) page.saveNow();
}

addEventListener("online", saveAll);
document.addEventListener("visibilitychange", saveAll);
addEventListener("beforeunload", (event) => {
  saveAll();
  if ([...sessions.keys()].some(({ page }) => page.hasWork))
    event.preventDefault();
});

export function placeOf(me: GetAuthMeResponse, itemImageId: bigint): Place {
  return {
    userId: String(me.user?.id),
    workspaceId: String(me.workspace?.id),
    imageId: String(itemImageId),
  };
}

function sessionAt({ userId, imageId }: Place): Session | undefined {
  return [...sessions.keys()].find(
    ({ page: { place } }) =>
      place.userId === userId && place.imageId === imageId,
  );
}

function forget(session: Session): void {
  sessions.delete(session);
  session.page.discard();
}

function withPicture(inItem: ImageInItem, serviceUrl?: string): Scan {
  const picture = loadPicture(inItem.image, serviceUrl);
  // The scan pane reports the failure, once it is there.
  picture.catch(() => undefined);
  return { inItem, picture };
}

/** The scan starts loading here, while a large page's text is still on its way. */
async function findScan(
  itemImageId: bigint,
  signal: AbortSignal,
): Promise<Scan> {
  const inItem = await findImage(itemImageId, { signal });
  return withPicture(inItem, inItem.imageServiceUrl);
}

/** For a page that was turned, or whose image was replaced. */
export async function withNewScan(
  { session, me, inItem }: OpenPage,
  signal: AbortSignal,
): Promise<OpenPage> {
  const scan = await findScan(inItem.image.id, signal);
  if (sessions.has(session)) sessions.set(session, { me, inItem: scan.inItem });
  return { session, me, ...scan };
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
    const known = isUnreachable(error) && pageAtHand(itemImageId);
    if (!known) throw error;
    return [known.me, withPicture(known.inItem), known.stored];
  }
}

function startSession({ me, inItem, stored }: LoadedPage): Session {
  const { image, itemName } = inItem;
  const page = new PageSync(
    placeOf(me, image.id),
    `${itemName}, ${pageName(image)}`,
    stored,
    image,
  );
  const review =
    me.authType === "review_session"
      ? undefined
      : new ReviewWatch(page, inItem);
  return new Session(page, rightsOf(me.workspace?.role), review);
}

export async function openPage(
  itemImageId: bigint,
  signal: AbortSignal,
): Promise<OpenPage> {
  for (const [{ page }, opening] of sessions)
    keepAtHand({ ...opening, stored: page.stored });
  const [me, scan, stored] = await load(itemImageId, signal);
  const { inItem } = scan;
  addressAdministrator(!!me.user?.isAdmin);
  for (const left of sessions.keys())
    if (!left.page.hasWork && !left.shown) forget(left);

  const saving = sessionAt(placeOf(me, itemImageId));
  const session = saving ?? startSession({ me, inItem, stored });
  sessions.set(session, { me, inItem });
  if (saving) session.set({ wantsFocus: true });
  else await session.takeUpWork();
  return { session, me, ...scan };
}

/** Gives up the unsaved work on a page that is gone. */
export async function discardWork(place: Place): Promise<void> {
  const session = sessionAt(place);
  if (session) forget(session);
  await dropWork(place);
}
