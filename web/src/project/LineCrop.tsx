import { type ReactNode, useState } from "react";
import type { ItemImage, SearchLine } from "../gen/scribe/v1/item_pb";
import "./lineCrop.css";

const TALLEST_REM = 2.25;
/** For a line that runs down the page. */
const TALLEST_COLUMN_REM = 12;

/** Where a stretch starts and how long it is, with a margin on both sides and cut to the page. */
function span(
  start: number,
  length: number,
  margin: number,
  end: number,
): [number, number] {
  const from = Math.max(0, start - margin);
  return [from, Math.max(1, Math.min(end, start + length + margin) - from)];
}

/** A window on the page's image, whose own size need not be the Canvas's. The browser loads and keeps only those in sight. */
export function LineCrop({
  image,
  line,
  height = TALLEST_REM,
}: {
  image: ItemImage;
  line: Pick<SearchLine, "x" | "y" | "width" | "height">;
  /** The most, in rem. */
  height?: number;
}): ReactNode {
  const [broken, setBroken] = useState(false);
  const margin = Math.min(line.width, line.height) * 0.2;
  const [x, w] = span(line.x, line.width, margin, image.width);
  const [y, h] = span(line.y, line.height, margin, image.height);
  const tallest = h > 2 * w ? TALLEST_COLUMN_REM : height;
  const placed = {
    left: `${(-100 * x) / w}%`,
    top: `${(-100 * y) / h}%`,
    width: `${(100 * image.width) / w}%`,
    height: `${(100 * image.height) / h}%`,
  };
  return (
    !broken && (
      <span
        className="line-crop"
        style={{
          aspectRatio: `${w} / ${h}`,
          width: `min(100%, ${(tallest * w) / h}rem)`,
        }}
      >
        <img
          src={image.displayUrl || image.imageUrl}
          alt=""
          loading="lazy"
          decoding="async"
          draggable={false}
          style={placed}
          onError={() => setBroken(true)}
        />
      </span>
    )
  );
}
