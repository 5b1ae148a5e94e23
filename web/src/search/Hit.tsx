import type { ReactNode } from "react";
import { Link } from "wouter";
import { pageName } from "../api/items";
import { editorLink, itemLink } from "../api/links";
import type {
  ItemImage,
  SearchHit,
  SearchLine,
} from "../gen/scribe/v1/item_pb";
import { Thumbnail } from "../library/Thumbnail";
import { count } from "../theme";
import { LineCrop } from "../project/LineCrop";

function FoundLine({
  image,
  line,
}: {
  image: ItemImage;
  line: SearchLine;
}): ReactNode {
  return (
    <Link
      className="found-line"
      dir="auto"
      href={editorLink({
        itemImageId: image.id,
        line: line.annotationId.split("/").at(-1),
      })}
    >
      <LineCrop itemImageId={image.id} line={line} />
      <span>
        {line.pieces.map(({ text, matched }, at) =>
          matched ? <mark key={at}>{text}</mark> : text,
        )}
      </span>
    </Link>
  );
}

/** One page, with the first of its lines that match. */
export function Hit({
  hit: { itemName, image, lines, matchingLines },
}: {
  hit: SearchHit;
}): ReactNode {
  return (
    image && (
      <li className="hit">
        <Thumbnail image={image} />
        <div>
          <h2>
            <Link className="truncate" dir="auto" href={itemLink(image.itemId)}>
              {itemName}
            </Link>
            <Link
              className="truncate muted"
              dir="auto"
              href={editorLink({ itemImageId: image.id })}
            >
              {pageName(image)}
            </Link>
          </h2>
          {lines.map((line) => (
            <FoundLine key={line.annotationId} image={image} line={line} />
          ))}
          {matchingLines > lines.length && (
            <p className="muted">
              and {count(matchingLines - lines.length, "more line")} on this
              page
            </p>
          )}
        </div>
      </li>
    )
  );
}
