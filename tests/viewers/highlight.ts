/** Compares a viewer's highlight with what the screen shows beneath it. */
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import type { Box, Mark } from "./scan";

const PATIENCE_MS = 60_000;
/** In pixels of the screen. It allows for borders and for rounding. */
const TOLERANCE = 6;

/** The bounds of the mark's colour in and closely around `near`, with the viewer's `overlays` hidden. */
async function findColour(
  page: Page,
  mark: Mark,
  near: Box,
  overlays: string,
): Promise<Box | undefined> {
  const screenshot = await page.screenshot({
    style: `${overlays} { opacity: 0 !important; transition: none !important }`,
  });
  return page.evaluate(
    async ({ png, colour, near, margin }) => {
      const image = await createImageBitmap(
        await (await fetch(`data:image/png;base64,${png}`)).blob(),
      );
      const pen = new OffscreenCanvas(image.width, image.height).getContext(
        "2d",
      )!;
      pen.drawImage(image, 0, 0);
      const [left, top] = [near.x - margin, near.y - margin].map(Math.round);
      const { data, width } = pen.getImageData(
        left,
        top,
        near.width + 2 * margin,
        near.height + 2 * margin,
      );
      const [columns, rows] = [new Set<number>(), new Set<number>()];
      for (let at = 0; at < data.length / 4; at++) {
        if (colour.some((value, n) => Math.abs(data[4 * at + n] - value) > 20))
          continue;
        columns.add(left + (at % width));
        rows.add(top + Math.floor(at / width));
      }
      if (!rows.size) return undefined;
      const [x, y] = [Math.min(...columns), Math.min(...rows)];
      return {
        x,
        y,
        width: Math.max(...columns) + 1 - x,
        height: Math.max(...rows) + 1 - y,
      };
    },
    {
      png: screenshot.toString("base64"),
      colour: mark.colour,
      near,
      margin: 2 * TOLERANCE,
    },
  );
}

/** No viewer says when it has finished drawing and zooming, so this looks until the two agree. */
export async function assertCovers(
  page: Page,
  mark: Mark,
  overlays: string,
  findHighlight: () => Promise<Box | null>,
) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const highlight = await findHighlight();
    const colour =
      highlight && (await findColour(page, mark, highlight, overlays));
    const sides = ["x", "y", "width", "height"] as const;
    if (
      colour &&
      sides.every(
        (side) => Math.abs(highlight[side] - colour[side]) <= TOLERANCE,
      )
    )
      return;
    assert.ok(
      Date.now() < deadline,
      `the highlight misses "${mark.text}": ${JSON.stringify({ highlight, colour })}`,
    );
  }
}
