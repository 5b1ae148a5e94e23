import { EditorPage } from "../editor/editor";
import { test } from "./app";
import {
  expect,
  expectAccessible,
  expectToFit,
  numberedPages,
  type Scribe,
  type Upload,
  type Uploaded,
} from "../support";

const TITLE = "Letters to the Secretary of the Harbour Commissioners, 1905";
const BOX = "Whitfield_family_papers_and_related_records";

/** Two pages that wait for review, of which one is public, under names that are hard to fit. */
async function handedIn(scribe: Scribe, files: Upload[]): Promise<Uploaded[]> {
  const { workspaceId } = scribe;
  await scribe.call("WorkspaceService/UpdateWorkspace", {
    workspaceId,
    name: `Special Collections and University Archives ${workspaceId}`,
  });
  const pages = await scribe.transcribe(TITLE, ...files);
  await scribe.call("ProjectService/DescribeItem", {
    itemId: pages[0].itemId,
    collection: BOX,
    record: {
      fields: [
        {
          label: "Scope and content",
          value: `https://example.org/${BOX}/${BOX}`,
        },
      ],
    },
  });
  for (const page of pages) {
    const target = {
      itemImageId: page.itemImageId,
      expectedRevision: (await scribe.page(page)).revision,
    };
    await scribe.call("ProjectService/SetPageState", {
      ...target,
      state: "PAGE_STATE_NEEDS_REVIEW",
    });
    if (page === pages[1])
      await scribe.call("AnnotationService/PublishItemImageEdits", target);
  }
  return pages;
}

test.use({
  hasTouch: true,
  isMobile: true,
  viewport: { width: 390, height: 780 },
});

test("on a phone a reviewer finds an item, approves a page and returns the next, by touch", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  await handedIn(
    scribe,
    await numberedPages(browser, `${BOX}_1.png`, `${BOX}_2.png`),
  );
  await page.goto("/");
  await expect(page.getByRole("region", { name: "Overview" })).toContainText(
    "0 of 2 done",
  );
  await expectAccessible(page);
  for (const menu of [
    page.getByTitle("Switch workspace"),
    app.button("Account"),
    app.button(`Actions for ${TITLE}`),
  ]) {
    await menu.tap();
    await expect(page.getByRole("menu")).toBeVisible();
    await expectToFit(page);
    await menu.tap();
  }
  await page.getByRole("list", { name: "Collections" }).getByRole("link").tap();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(BOX);
  await expectToFit(page);
  await app.tiles.tap();
  await expect(app.tiles).toHaveCount(2);
  await expectToFit(page);

  await app.button("Start reviewing").tap();
  const editor = new EditorPage(page);
  await expect(editor.line(1)).toBeVisible();
  await expectToFit(page);
  await editor.button("Approve").tap();
  await expect(page.getByLabel("Page number")).toHaveValue("2");
  await page.getByTitle("State of the page").tap();
  await page.getByRole("menuitem", { name: "Return with a note" }).tap();
  await app.dialog.getByLabel("Note").fill("Count the sheep again");
  await expectToFit(page);
  await app.button("Return").tap();
  await expect(app.dialog).toBeHidden();
  await page.getByRole("link", { name: "Back to the item" }).tap();

  await expect(
    page.getByRole("img", { name: "1 approved, 1 in progress" }),
  ).toBeVisible();
  await expect(page.getByRole("region", { name: "Overview" })).toContainText(
    "1 of 2 done",
  );
});

test("no screen overflows a tablet or a phone, and every dialog of an item and a page opens and fits", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const [{ itemId, link }] = await handedIn(
    scribe,
    await numberedPages(browser, `${BOX}_1.png`, `${BOX}_2.png`),
  );
  await page.goto(`/items/${itemId}`);
  for (const menu of [
    `Actions for ${TITLE}`,
    `Actions for page ${BOX}_1.png`,
  ]) {
    const entries = page.getByRole("menuitem", { name: /…$/ });
    await app.button(menu).click();
    await expect(entries.first()).toBeVisible();
    const names = await entries.allInnerTexts();
    await page.keyboard.press("Escape");
    for (const name of names) {
      await app.button(menu).click();
      await page.getByRole("menuitem", { name, exact: true }).click();
      await expect(app.dialog, name).toBeVisible();
      await expectToFit(page);
      await app.button("Close").click();
    }
  }

  await page.goto("/settings");
  const sections = page.locator(".sections a");
  await expect(sections.first()).toBeVisible();
  const settings = await sections.evaluateAll((links: HTMLAnchorElement[]) =>
    links.map(({ href }) => href),
  );

  for (const address of [
    "/",
    `/?collection=${BOX}`,
    `/items/${itemId}`,
    "/search?q=ferry",
    link,
    ...settings,
    "/sign-in",
  ]) {
    await page.goto(address);
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await expect(page.locator(".spin")).toHaveCount(0);
    for (const width of [768, 390]) {
      await page.setViewportSize({ width, height: 1024 });
      await expectToFit(page);
      for (const button of await page
        .locator(".panel")
        .getByRole("button")
        .all()) {
        await button.scrollIntoViewIfNeeded();
        expect(
          await button.evaluate((it) => it.closest(".panel")!.scrollLeft),
        ).toBe(0);
      }
    }
  }
});
