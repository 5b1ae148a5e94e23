/** A direction belongs to a line. That of a page or an item is set on each of its lines. */
import { api } from "../../api/clients";
import { PageState } from "../../gen/scribe/v1/item_pb";
import { withDirection } from "../model/amending";
import type { Key, TextDirection } from "../model/annotation";
import { deltaTo } from "../model/delta";
import { type Entries, isLine } from "../model/page";
import { PageReader, snapshotOf } from "./PageReader";
import type { Session } from "./Session";

function directed(
  entries: Entries,
  direction: TextDirection | undefined,
  only?: Key,
): Entries {
  return entries.map((entry) =>
    isLine(entry) && (only ?? entry.key) === entry.key
      ? withDirection(entry, direction)
      : entry,
  );
}

/** For one line, or for all of this page. */
export function setDirection(
  session: Session,
  direction: TextDirection | undefined,
  line?: Key,
): void {
  session.page.dispatch({
    type: "edit",
    entries: directed(session.entries, direction, line),
    separable: true,
  });
}

/**
 * Saves the item's other pages one by one, and answers how many it left out: a save would reopen a page that is handed
 * in or approved, and a page that is not yet read has no lines to take a direction.
 */
export async function setItemDirection(
  { page }: Session,
  itemId: string,
  direction: TextDirection | undefined,
  signal: AbortSignal,
  onProgress: (done: number, all: number) => void,
): Promise<number> {
  const call = { ...page.call, signal };
  await new PageReader(page.place).checkPerson();
  const { item } = await api.items.getItem({ itemId }, call);
  const images =
    item?.images.filter(
      ({ id, state }) => id !== page.itemImageId && state !== PageState.BLANK,
    ) ?? [];
  let leftOut = 0;
  for (const [done, image] of images.entries()) {
    onProgress(done, images.length);
    const itemImageId = image.id;
    const base = snapshotOf(
      await api.annotations.getAnnotationPage({ itemImageId }, call),
      image,
    );
    const entries = directed(base.entries, direction);
    if (!entries.some(isLine)) leftOut++;
    else if (entries.every((entry, at) => entry === base.entries[at])) continue;
    else if (
      image.state === PageState.NEEDS_REVIEW ||
      image.state === PageState.APPROVED
    )
      leftOut++;
    else
      await api.annotations.savePageChanges(
        {
          itemImageId,
          expectedRevision: base.revision,
          changes: deltaTo(entries, base),
        },
        call,
      );
  }
  return leftOut;
}
