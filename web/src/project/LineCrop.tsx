import { type ReactNode, useState } from "react";
import { inWorkspace } from "../api/links";
import type { SearchLine } from "../gen/scribe/v1/item_pb";
import "./lineCrop.css";

const TALLEST_REM = 2.25;
/** For a line that runs down the page. */
const TALLEST_COLUMN_REM = 12;

/** Where a stretch starts and how long it is, with a margin on both sides. */
function span(start: number, length: number, margin: number): [number, number] {
  const from = Math.max(0, start - margin);
  return [from, Math.max(1, start + length + margin - from)];
}

/** The ink in a box of a page, which the server cuts out. The browser loads only those in sight. */
export function LineCrop({
  itemImageId,
  line,
  height = TALLEST_REM,
}: {
  itemImageId: bigint;
  line: Pick<SearchLine, "x" | "y" | "width" | "height">;
  /** The most, in rem. */
  height?: number;
}): ReactNode {
  const [broken, setBroken] = useState<string>();
  const margin = Math.round(Math.min(line.width, line.height) * 0.2);
  const [x, w] = span(line.x, line.width, margin);
  const [y, h] = span(line.y, line.height, margin);
  const tallest = h > 2 * w ? TALLEST_COLUMN_REM : height;
  const url = inWorkspace(
    `/v1/item-images/${itemImageId}/cuttings/${x},${y},${w},${h}.jpg`,
  );
  return (
    url !== broken && (
      <img
        className="line-crop"
        src={url}
        alt=""
        loading="lazy"
        decoding="async"
        draggable={false}
        style={{
          aspectRatio: `${w} / ${h}`,
          width: `min(100%, ${(tallest * w) / h}rem)`,
        }}
        onError={() => setBroken(url)}
      />
    )
  );
}
