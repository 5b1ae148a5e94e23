import { Fragment, type ReactNode } from "react";
import { pageName } from "../api/items";
import { editorLink } from "../api/links";
import type { ItemImage } from "../gen/scribe/v1/item_pb";
import { count } from "../theme";

const MOST_NAMED = 30;

interface Page {
  image?: ItemImage;
  itemName?: string;
}

export function titleOf({ image, itemName }: Page, withItem?: boolean): string {
  return [withItem && itemName, image && pageName(image)]
    .filter(Boolean)
    .join(", ");
}

/** For a dialog, which stays open while they are looked at. */
export function PageLinks({
  pages,
  withItem,
}: {
  pages: Page[];
  withItem?: boolean;
}): ReactNode {
  return (
    <>
      {pages.slice(0, MOST_NAMED).map((page, at) => (
        <Fragment key={page.image?.id}>
          {at > 0 && "; "}
          <a
            href={editorLink({ itemImageId: page.image?.id ?? 0n })}
            target="_blank"
            rel="noreferrer"
          >
            <bdi>{titleOf(page, withItem)}</bdi>
          </a>
        </Fragment>
      ))}
      {pages.length > MOST_NAMED &&
        `, and ${count(pages.length - MOST_NAMED, "more page")}`}
    </>
  );
}
