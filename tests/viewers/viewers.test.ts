import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, type TestContext, test } from "node:test";
import { chromium } from "playwright-core";
import { browser as settings } from "../../web/e2e/support/browser";
import { startScribe } from "../client/scribe";
import { call, publish } from "../peers/library";
import { drawScan, LINES } from "./scan";
import { startSite } from "./site";
import { VIEWERS } from "./viewers";

const [scribe, site, browser] = await Promise.all([
  startScribe(""),
  startSite(),
  chromium.launch({
    ...settings.launchOptions,
    // Some viewers ask other hosts for fonts.
    args: [
      ...settings.launchOptions.args,
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  }),
]);
after(async () => {
  site.stop();
  await Promise.all([browser.close(), scribe.stop()]);
});

async function publishScan(scale: number, onItsSide = false) {
  const { itemId, itemImageId } = await call(
    scribe,
    "ImageProcessingService/ProcessHOCR",
    {
      ...(await drawScan(browser, scale, onItsSide)),
      filename: "Harbour notes",
      idempotencyKey: randomUUID(),
    },
  );
  if (onItsSide)
    await call(scribe, "ProjectService/TurnPage", {
      itemImageId,
      expectedRevision: 1,
      quarterTurns: 1,
    });
  return publish(scribe, itemId);
}

async function emptyPage(t: TestContext) {
  const page = await browser.newPage({
    viewport: { width: 1200, height: 700 },
  });
  t.after(async () => {
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: `${process.env.SCREENSHOTS}/${t.name}.png`,
      });
    await page.close();
  });
  page.setDefaultTimeout(120_000);
  await page.goto(site.url);
  return page;
}

const MANIFESTS = {
  "a scan": await publishScan(1),
  "a turned scan that is larger than its display copy": await publishScan(
    9,
    true,
  ),
};

for (const [viewer, read] of Object.entries(VIEWERS)) {
  for (const [scan, manifest] of Object.entries(MANIFESTS)) {
    test(`${viewer} shows ${scan}, and highlights text where it stands`, async (t) =>
      read(await emptyPage(t), manifest));
  }
}

test("mirador-textoverlay reads every line of the first OCR file, also one without words", async (t) => {
  const page = await emptyPage(t);
  await page.addScriptTag({ url: "/textoverlay.js" });
  const [canvas] = (await (await fetch(MANIFESTS["a scan"])).json()).items;
  const file = await (await fetch(canvas.seeAlso[0].id)).text();

  const { lines } = await page.evaluate<{ lines: { text?: string }[] }>(
    `parseOcr(${JSON.stringify(file)}, ${JSON.stringify(canvas)})`,
  );

  assert.deepEqual(
    lines.map(({ text }) => text?.trim()),
    LINES,
  );
});
