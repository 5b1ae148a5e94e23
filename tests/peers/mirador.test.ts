import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { type Browser, chromium, type Page } from "playwright-core";
import { browser as settings } from "../../web/e2e/support/browser";
import { type Scribe, startScribe } from "../client/scribe";
import { LINE, listen, publish, upload, WORD } from "./library";

let scribe: Scribe;
let browser: Browser;
let site: Awaited<ReturnType<typeof listen>>;
let manifestId: string;

before(async () => {
  const mirador = readFileSync(
    new URL("node_modules/mirador/dist/mirador.min.js", import.meta.url),
  );
  const html =
    '<!doctype html><meta charset="utf-8"><div id="viewer"></div><script src="/mirador.js"></script>';
  site = await listen((request, response) =>
    response.end(request.url === "/mirador.js" ? mirador : html),
  );
  [scribe, browser] = await Promise.all([
    startScribe(""),
    chromium.launch(settings.launchOptions),
  ]);
  manifestId = await publish(scribe, (await upload(scribe)).itemId);
});

after(async () => {
  site.stop();
  await Promise.all([browser.close(), scribe.stop()]);
});

/** Mirador on another origin, without credentials, once it has the image. */
async function open(sideBarPanel: string): Promise<Page> {
  const page = await browser.newPage({
    viewport: { width: 1200, height: 700 },
  });
  page.setDefaultTimeout(120_000);
  await page.goto(site.url);
  const image = page.waitForResponse(
    (response) => response.url().endsWith("/display.jpg") && response.ok(),
  );
  const annotations = { filteredMotivations: ["supplementing"] };
  const config = {
    id: "viewer",
    annotations,
    window: { sideBarOpen: true, defaultSideBarPanel: sideBarPanel },
    windows: [{ manifestId }],
  };
  await page.evaluate(`void Mirador.viewer(${JSON.stringify(config)})`);
  await image;
  return page;
}

test("Mirador shows a published item and its annotations", async () => {
  const page = await open("annotations");
  await page.getByRole("heading", { name: "Harbour notes" }).first().waitFor();
  await page.getByRole("menuitem", { name: LINE }).waitFor();
  assert.equal(
    await page.getByRole("menuitem", { name: "opens", exact: true }).count(),
    1,
  );
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/mirador.png` });
});

test("Mirador searches a published item, and marks the word where it stands", async () => {
  const page = await open("search");
  await page.evaluate(`{
    const draw = CanvasRenderingContext2D.prototype.fillRect;
    window.marks = [];
    CanvasRenderingContext2D.prototype.fillRect = function (...box) { marks.push(box.join()); draw.apply(this, box); };
  }`);
  await page.getByRole("combobox").fill("op");
  await page.getByRole("option", { name: "opens" }).click();
  await page.getByText("The harbour").first().waitFor();
  await page.waitForFunction(
    `marks.includes("${[WORD.x, WORD.y, WORD.width, WORD.height].join()}")`,
  );
  if (process.env.SCREENSHOTS)
    await page.screenshot({
      path: `${process.env.SCREENSHOTS}/mirador-search.png`,
    });
});
