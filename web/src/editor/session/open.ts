import { Code, ConnectError } from "@connectrpc/connect";
import { api } from "../../api/clients";
import { pageName } from "../../api/items";
import { rightsOf } from "../../api/roles";
import type { GetAuthMeResponse } from "../../gen/scribe/v1/auth_pb";
import type { Item, ItemImage } from "../../gen/scribe/v1/item_pb";
import { loadPicture, type Picture } from "../scan/picture";
import { PageSync } from "./PageSync";
import { ReviewWatch } from "./ReviewWatch";
import { Session } from "./Session";

export interface OpenPage {
  session: Session;
  me: GetAuthMeResponse;
  item: Item;
  image: ItemImage;
  picture: Promise<Picture>;
}

/** The page on screen, and pages that were left with work that is still being saved. */
const sessions = new Map<bigint, Session>();

function saveAll(): void {
  for (const { page } of sessions.values())
    if (page.hasWork || page.state.trouble) page.saveNow();
}

addEventListener("online", saveAll);
document.addEventListener("visibilitychange", saveAll);
addEventListener("beforeunload", (event) => {
  saveAll();
  if ([...sessions.values()].some(({ page }) => page.hasWork))
    event.preventDefault();
});

/** The scan starts loading here, while a large page's text is still on its way. */
async function findImage(
  itemImageId: bigint,
  signal: AbortSignal,
): Promise<Pick<OpenPage, "item" | "image" | "picture">> {
  const { item, manifestJson } = await api.items.getEditorManifest(
    { itemImageId },
    { signal },
  );
  const image = item?.images.find(({ id }) => id === itemImageId);
  if (!item || !image)
    throw new ConnectError("the page is not in its item", Code.NotFound);
  const picture = loadPicture(image, manifestJson);
  // The scan pane reports the failure, once it is there.
  picture.catch(() => undefined);
  return { item, image, picture };
}

export async function openPage(
  itemImageId: bigint,
  signal: AbortSignal,
): Promise<OpenPage> {
  const [me, { item, image, picture }, stored] = await Promise.all([
    api.auth.getAuthMe({}, { signal }),
    findImage(itemImageId, signal),
    api.annotations.getAnnotationPage({ itemImageId }, { signal }),
  ]);

  for (const [id, { page }] of sessions)
    if (!page.hasWork && !page.state.trouble) sessions.delete(id);
  let session = sessions.get(itemImageId);
  if (session) session.set({ wantsFocus: true });
  else {
    const place = {
      userId: String(me.user?.id),
      workspaceId: String(me.workspace?.id),
      imageId: String(itemImageId),
    };
    const page = new PageSync(
      place,
      `${item.name}, ${pageName(image)}`,
      stored,
      image,
    );
    const rights = rightsOf(me.workspace?.role);
    if (rights.edit) await page.recover();
    session = new Session(
      page,
      rights,
      me.authType === "review_session"
        ? undefined
        : new ReviewWatch(page, item, image),
    );
    if (page.hasWork)
      session.say("info", "Your unsaved changes from last time are back.");
    sessions.set(itemImageId, session);
  }
  return { session, me, item, image, picture };
}
