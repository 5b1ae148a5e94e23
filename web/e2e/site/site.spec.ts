import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { test } from "../library/app";
import { expect, expectAccessible, expectToFit, printedPage } from "../support";
import { MARKUP, publishRegister } from "./register";

/** Of any gravity, in both themes. */
async function expectNoViolation(page: Page): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .analyze();
    expect(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      `${page.url()} in the ${colorScheme} theme`,
    ).toEqual([]);
  }
}

async function widthOf(locator: Locator): Promise<number> {
  return (await locator.boundingBox())!.width;
}

for (const [how, javaScriptEnabled, width] of [
  ["at a desk", true, 1280],
  ["on a phone", true, 390],
  ["on a phone without JavaScript", false, 390],
] as const) {
  test(`a stranger goes from the front page through a search to a marked word and a citation, ${how}`, async ({
    scribe,
    browser,
  }) => {
    const { itemImageId } = await publishRegister(scribe, browser);
    const { site } = await scribe.call("SiteService/UpdateSite", {
      open: true,
      title: `Archive ${MARKUP}`,
      introduction: MARKUP,
      contact: MARKUP,
    });
    const viewport = { width, height: 800 };
    const context = await browser.newContext({ javaScriptEnabled, viewport });
    const page = await context.newPage();
    const faults: Error[] = [];
    page.on("pageerror", (error) => faults.push(error));
    const check = async (heading: string): Promise<void> => {
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(heading);
      await expect(page.locator("body script")).toHaveCount(0);
      await expectToFit(page);
      // axe is a script itself.
      if (javaScriptEnabled) await expectNoViolation(page);
    };

    await page.goto(site.url);
    await check(`Archive ${MARKUP}`);
    await page.getByRole("link", { name: "Letters" }).click();
    await check("Letters");
    await page.getByRole("link", { name: `Log ${MARKUP}` }).click();
    await check(`Log ${MARKUP}`);
    await expect(page.getByRole("definition").first()).toHaveText(MARKUP);
    await page.getByRole("banner").getByRole("link", { name: /^Arch/ }).click();

    await page.getByRole("searchbox").fill("harbour");
    await page.keyboard.press("Enter");
    await page.getByLabel("Collection").selectOption("Letters");
    await page.getByLabel("Described as").selectOption({ label: MARKUP });
    await page.getByRole("button", { name: "Search" }).click();
    await expect(page).toHaveURL(/collection=Letters&field=Creator/);
    await check("Search");
    const hit = page.getByRole("link", { name: "The ferry left the harbour" });
    await expect(hit.locator("img")).not.toHaveJSProperty("naturalWidth", 0);
    await hit.click();

    await check(`Log ${MARKUP}, page 1`);
    await expect(page.locator(".transcript mark")).toHaveText("harbour");
    await expect(page.locator(".transcript mark")).toBeInViewport();
    await expect(page.locator(".scan .found")).toBeInViewport({ ratio: 0.9 });
    await expect(page.locator(".line").nth(2)).toHaveText(MARKUP);
    await expect(page.getByRole("columnheader")).toHaveText([MARKUP, "Born"]);
    await expect(page.getByRole("cell")).toHaveText(["Alma", "1851"]);
    await expect(page.getByText("Partly checked")).toBeVisible();
    await expect(page.getByText("שלום עולם")).toHaveCSS("direction", "rtl");
    const marked = page.locator(".line").nth(1);
    await expect(marked.getByRole("deletion")).toHaveText("forty");
    await page.getByLabel("Reading text").check();
    await expect(marked).toHaveText("received fifty sheep", {
      useInnerText: true,
    });

    await page.getByRole("link", { name: "Line 2" }).click();
    await expect(page.locator("#cite summary")).toHaveText("Cite line 2");
    await page.locator("#cite summary").click();
    const reference = page.locator("#cite .reference");
    await expect(reference).toContainText(
      /page 1, line 2\. Transcription, revision 2, published \d+ \w+ \d{4}\./,
    );
    await check(`Log ${MARKUP}, page 1`);
    await reference.getByRole("link").click();
    await expect(page).toHaveURL(new RegExp(`/p/${itemImageId}/r2/l\\w{10}$`));
    await expect(marked).toBeFocused();
    await expect(marked).toBeInViewport();
    expect(faults).toEqual([]);
    await context.close();
  });
}

test("the scan zooms, a line lights up on both sides, and all of the page prints", async ({
  page,
  scribe,
  browser,
}) => {
  const address = `/p/${(await publishRegister(scribe, browser)).itemImageId}`;
  await page.goto(address);
  const [lines, outlines] = [".line", "polygon"].map((it) => page.locator(it));
  await lines.nth(1).hover();
  await expect(outlines.nth(1)).toHaveClass("lit");
  await outlines.nth(0).hover();
  await expect(page.locator(".lit")).toHaveCount(2);
  await expect(lines.nth(0)).toHaveClass(/lit/);
  await outlines.nth(3).click();
  await expect(page.locator("#cite summary")).toHaveText("Cite line 4");

  const fitted = await widthOf(page.locator(".sheet"));
  await page.getByRole("button", { name: "Zoom in" }).click();
  for (const key of "+++") await page.keyboard.press(key);
  expect(await widthOf(page.locator(".sheet"))).toBeCloseTo(
    fitted * 1.5 ** 4,
    0,
  );
  await page.getByRole("link", { name: "Line 4" }).focus();
  await page.keyboard.press("ArrowDown");
  await expect(outlines.nth(4)).toHaveClass("lit");
  await expect(outlines.nth(4)).toBeInViewport();
  await page.keyboard.press("Enter");
  await expect(page.locator("#cite summary")).toHaveText("Cite line 5");

  await page.emulateMedia({ media: "print" });
  await expect(page.locator(".tools")).toBeHidden();
  await expect(page.locator(".printed")).toContainText("line 5. Transcription");
  await expectToFit(page);
  expect(await widthOf(page.locator(".sheet"))).toBeLessThanOrEqual(1280);

  await page.emulateMedia({ media: "screen" });
  await page.getByRole("radio", { name: "Text" }).check();
  await page.goto(address);
  await expect(page.locator(".scan")).toBeHidden();
});

test("an admin describes, opens and closes the site, and the app links to what is published", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const { itemId } = await publishRegister(scribe, browser);
  await page.goto("/settings/site");
  await app.button("Edit…").click();
  const logo = { ...(await printedPage(browser)), mimeType: "image/png" };
  await app.dialog.getByLabel(/^Logo/).setInputFiles(logo);
  await app.complete("Save", { Title: "Harbour Archive" });
  await expect(page.getByAltText("The logo")).toBeVisible();
  await app.button("Open the site…").click();
  await app.complete("Open the site");
  const front = await page.getByRole("link", { name: /\/site\// }).innerText();
  await expectAccessible(page);

  await page.goto(`/items/${itemId}`);
  const link = page.getByRole("link", { name: "Reading page" });
  await page.goto((await link.getAttribute("href"))!);
  await expect(page.getByRole("banner")).toContainText("Harbour Archive");
  await expect(page.locator(".name img")).toHaveJSProperty(
    "naturalWidth",
    1200,
  );

  await page.goto("/settings/site");
  await app.button("Close the site").click();
  await expect(app.button("Open the site…")).toBeVisible();
  expect((await page.goto(front))?.status()).toBe(404);
  await expectNoViolation(page);
});
