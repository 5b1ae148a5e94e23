/** Playwright drives only a Firefox of its own making, so this test of the system's has Puppeteer. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { findBrowser } from "../../web/e2e/support/findBrowser";
import { startScribe } from "../client/scribe";

const SCAN = join(import.meta.dirname, "../client/page.png");

test("in Firefox a person signs in, adds a scan, corrects it, hands it in, approves and publishes it", async (t) => {
  const scribe = await startScribe("");
  t.after(scribe.stop);
  const firefox = await puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
    defaultViewport: { width: 1280, height: 800 },
    // Scribe is reached by number, and nothing else is to be reached.
    extraPrefsFirefox: { "network.dns.disabled": true },
    timeout: 90_000,
  });
  t.after(() => firefox.close());
  const page = await firefox.newPage();
  page.setDefaultTimeout(60_000);
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  const withText = (tag: string, text: string) =>
    page.locator(`::-p-xpath(//${tag}[normalize-space()="${text}"])`);
  const press = (name: string) =>
    withText('button[not(@role="menuitem")]', name).click();
  const expectState = (name: string) =>
    withText('*[@title="State of the page"]', name).wait();

  await page.goto(scribe.url);
  await page.locator("[name=email]").fill("admin@example.org");
  await page.locator("[name=password]").fill("a long enough password");
  await press("Sign in");
  await withText("h1", "Library").wait();

  await press("Add an item");
  const files = await page.waitForSelector("dialog input[type=file]");
  await (await files!.toElement("input")).uploadFile(SCAN);

  await page.waitForSelector(".scan[data-status=shown]");
  await page
    .locator('textarea[aria-label="Line 2"]')
    .filter((line) => line.value === "and the ships come home")
    .click();
  await page.keyboard.press("End");
  await page.keyboard.type(" to Ærø");
  await withText('*[@aria-label="Save status"]', "Saved").wait();

  await press("Hand in");
  await expectState("Needs review");
  await press("Approve");
  await expectState("Approved");
  await press("Publish");

  const address = await page
    .locator("a.published")
    .map((link) => link.href)
    .wait();
  assert.match(
    await (await fetch(address)).text(),
    /and the ships come home to Ærø/,
  );
  assert.deepEqual(errors, []);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/firefox.png` });
});
