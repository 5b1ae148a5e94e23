/** What a reader does in each viewer, from an empty page, and what they must see. */
import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { assertCovers } from "./highlight";
import { type Box, LINE, LINES, WORD } from "./scan";

/** Each line once, as text, and no word on its own. */
async function assertListsLines(rows: Locator) {
  await rows.nth(LINES.length - 1).waitFor();
  const texts = await rows.allInnerTexts();
  assert.deepEqual(
    texts.map((text) => text.trim()),
    LINES,
  );
}

async function mirador(page: Page, manifestId: string) {
  await page.addScriptTag({ url: "/mirador/dist/mirador.min.js" });
  // It draws highlights on a canvas element, so the last one is noted as it is drawn.
  await page.evaluate(`{
    const draw = CanvasRenderingContext2D.prototype.fillRect;
    CanvasRenderingContext2D.prototype.fillRect = function (x, y, width, height) {
      const { a: zoom, e, f } = this.getTransform(), at = this.canvas.getBoundingClientRect();
      if (this.canvas.matches(".openseadragon-canvas > div > canvas"))
        window.highlight = { x: at.x + e + x * zoom, y: at.y + f + y * zoom, width: width * zoom, height: height * zoom };
      draw.call(this, x, y, width, height);
    };
  }`);
  const config = {
    id: "viewer",
    // Release 4.0 hides transcriptions unless it is told otherwise.
    annotations: { filteredMotivations: ["supplementing"] },
    window: { sideBarOpen: true, defaultSideBarPanel: "annotations" },
    windows: [{ manifestId }],
  };
  await page.evaluate(`void Mirador.viewer(${JSON.stringify(config)})`);
  await assertListsLines(page.getByRole("menuitem"));

  await page.getByRole("tab", { name: "Search" }).click();
  await page.getByRole("combobox").fill("op");
  await page.getByRole("option", { name: WORD.text }).click();
  await page.getByText("The harbour").first().waitFor();
  await assertCovers(page, WORD, ".openseadragon-canvas > div > canvas", () =>
    page.evaluate<Box | null>("window.highlight ?? null"),
  );
}

/** It has no panel for text. */
async function universalViewer(page: Page, manifest: string) {
  await page.addStyleTag({ url: "/universalviewer/dist/uv.css" });
  await page.addScriptTag({ url: "/universalviewer/dist/umd/UV.js" });
  await page.evaluate(
    `viewer.className = "uv"; void UV.init("viewer", ${JSON.stringify({ manifest })})`,
  );
  // A search must wait for the image.
  await page
    .locator(".navigator canvas")
    .first()
    .waitFor({ state: "attached" });
  await page.locator(".spinner").first().waitFor({ state: "hidden" });

  const field = page.locator(".footerPanel input.searchText");
  await field.fill(WORD.text);
  await field.press("Enter");
  await assertCovers(page, WORD, ".annotationRect", () =>
    page.locator(".annotationRect").boundingBox(),
  );

  await page.evaluate("window.open = (url) => void (window.downloaded = url)");
  await page.locator("button.download").first().click();
  // There is one on offer, or this finds too many.
  await page.locator(".overlay.download li button:visible").click();
  const download = await fetch(await page.evaluate<string>("downloaded"));
  assert.equal(download.headers.get("content-type"), "image/jpeg");
}

async function clover(page: Page, manifest: string) {
  const overlays = ".clover-iiif-image-openseadragon-annotation";
  await page.addScriptTag({ url: "/clover.js" });
  // The padding of its buttons would lie outside the box that it was given.
  await page.addStyleTag({
    content: `${overlays} { box-sizing: border-box !important }`,
  });
  await page.evaluate(`openClover(${JSON.stringify(manifest)})`);
  await page.getByRole("tab", { name: "Annotations" }).click();
  await assertListsLines(page.locator(".clover-iiif-annotation-item"));
  const lastOverlay = () => page.locator(overlays).last().boundingBox();
  await assertCovers(page, LINE, overlays, lastOverlay);

  await page.getByRole("tab", { name: "Search" }).click();
  await page.getByRole("textbox").fill(WORD.text);
  await page.getByRole("textbox").press("Enter");
  await page
    .getByRole("button", { name: WORD.text, exact: true })
    .first()
    .waitFor();
  await assertCovers(page, WORD, overlays, lastOverlay);
}

/** It has no search. */
async function tify(page: Page, manifestUrl: string) {
  const overlays = ".tify-media-overlay";
  await page.addStyleTag({ url: "/tify/dist/tify.css" });
  const options = { container: "#viewer", manifestUrl, view: "text" };
  await page.evaluate(
    `import("/tify/dist/tify.js").then(() => void new Tify(${JSON.stringify(options)}))`,
  );
  await assertListsLines(page.locator(".tify-text-item"));
  await assertCovers(page, LINE, overlays, () =>
    page.locator(overlays).last().boundingBox(),
  );
}

export const VIEWERS = {
  Mirador: mirador,
  "Universal Viewer": universalViewer,
  Clover: clover,
  TIFY: tify,
};
