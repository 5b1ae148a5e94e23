import type { Route } from "@playwright/test";
import {
  expect,
  expectAccessible,
  LETTER,
  numberedPages,
  printedPage,
} from "../support";
import { App, test } from "./app";

test("the library follows the workspace, and an item is found, renamed, exported, published and deleted", async ({
  app,
  page,
  scribe,
  browser,
  playwright,
}) => {
  await page.setViewportSize({ width: 768, height: 1024 });
  await page.goto("/");
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  const [first] = await scribe.transcribe(
    "Letters",
    ...(await numberedPages(browser, "a.png", "b.png")),
  );
  await scribe.upload("Ledger", await printedPage(browser));
  await scribe.rewrite(first, (json) => json.replace(LETTER[0], "Corrected"));
  await expect(app.tiles).toHaveText(["Ledger", "Letters"]);
  await expect(page.getByText("2 pages, 1 corrected")).toBeVisible();
  await expect(page.locator(".thumbnail img").last()).toHaveJSProperty(
    "naturalWidth",
    400,
  );
  await expectAccessible(page);
  await page.getByRole("searchbox").fill("létt");
  await expect(app.tiles).toHaveText(["Letters"]);

  await app.tiles.click();
  await expect(app.tiles).toHaveText(["a.png", "b.png"]);
  const markup = `<b>Post</b> &amp; <img src=x>`;
  await app.choose("Actions for Letters", "Rename");
  await app.complete("Rename", { Name: markup });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);

  for (const [Format, start] of [
    ["Plain text", `Corrected\n${LETTER[1]}`],
    ["Searchable PDF", "%PDF-"],
  ]) {
    await app.button("Export").click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      app.complete("Download", { Format }),
    ]);
    expect(
      String(
        Buffer.concat(await (await download.createReadStream()).toArray()),
      ).slice(0, start.length),
    ).toBe(start);
  }

  await expect(app.button("Publish")).not.toHaveClass(/primary/);
  await app.button("Publish").click();
  await app.complete("Publish 2 pages");
  const address = await page
    .getByRole("link", { name: "Public IIIF manifest" })
    .getAttribute("href");
  const anyone = await playwright.request.newContext();
  expect((await (await anyone.get(address!)).json()).items).toHaveLength(2);
  await scribe.rewrite(first, (json) =>
    json.replace(LETTER[1], "Corrected later"),
  );
  await expect(page.getByText("Draft is ahead")).toHaveCount(1);
  await expect(app.button("Publish changes")).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await app.choose(`Actions for ${markup}`, "Unpublish");
  await app.complete("Unpublish");
  expect((await anyone.get(address!)).status()).toBe(404);

  await app.choose(`Actions for ${markup}`, "Delete");
  await expect(app.dialog).toContainText(`${markup} and its 2 pages`);
  await app.complete("Delete");
  await expect(app.tiles).toHaveText(["Ledger"]);
  await page.goto(`/items/${first.itemId}`);
  await expect(page.getByRole("heading")).toHaveText(
    "This item cannot be opened",
  );

  await page.goto("/settings/trash");
  await app.button(`Restore ${markup}`).click();
  await expectAccessible(page);
  await app.complete("Restore");
  await expect(page.getByText("The trash is empty.")).toBeVisible();
  await page.goto(`/items/${first.itemId}`);
  await app.choose(`Actions for ${markup}`, "Delete");
  await expect(app.dialog).toContainText(`${markup} and its 2 pages`);
  await app.complete("Delete");
  await page.goto("/settings/trash");
  await app.button("Empty the trash").click();
  await app.complete("Delete for good");
  await expect(page.getByText("The trash is empty.")).toBeVisible();
});

test("Cancel stops an export, and a change that cannot be stopped says so and reports its end", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const [first] = await scribe.transcribe(
    "Letters",
    ...(await numberedPages(browser, "a.png", "b.png")),
  );
  await scribe.call("ProjectService/Withhold", {
    itemImageId: first.itemImageId,
    reason: "Private",
  });
  await page.goto(`/items/${first.itemId}`);
  await app.button("Export").click();
  await expect(app.dialog).toContainText("1 withheld page will be left out.");
  await page.route("**/v1/item-exports/**", () => undefined);
  await Promise.all([
    page.waitForRequest("**/v1/item-exports/**"),
    app.submit("Download"),
  ]);
  await Promise.all([
    page.waitForEvent("requestfailed", (request) =>
      request.url().includes("item-exports"),
    ),
    app.complete("Cancel"),
  ]);

  const held = new Promise<Route>(
    (resolve) => void page.route("**/TrashItem", resolve),
  );
  await app.choose("Actions for Letters", "Delete");
  await app.submit("Delete");
  await expect(app.dialog.getByText("cannot be cancelled")).toBeVisible();
  await expect(app.button("Cancel")).toBeHidden();
  await page.keyboard.press("Escape");
  await expect(page.getByText("Delete the item: It had begun")).toBeVisible();
  await expectAccessible(page);
  await (
    await held
  ).fulfill({
    status: 400,
    json: { code: "failed_precondition", message: "not today" },
  });
  await expect(page.getByRole("alert")).toHaveText(
    "Delete the item: Not today.",
  );
});

test("a setting is named to an administrator, and to nobody else", async ({
  page,
  colleague,
}) => {
  for (const [seat, remedy] of [
    [page, "fetch.allow_origins."],
    [
      (await colleague()).page,
      "private network; an administrator can change that.",
    ],
  ] as const) {
    const app = new App(seat);
    await app.add("Image URL");
    await app.submit("Import", {
      "Image URL": new URL("/favicon.svg", seat.url()).href,
    });
    await expect(app.dialog.getByRole("alert")).toContainText(remedy);
  }
});

test("a reader is offered nothing that would be refused", async ({
  scribe,
  browser,
  colleague,
}) => {
  await scribe.upload("Letter", await printedPage(browser));
  const { page } = await colleague("read");
  const app = new App(page);
  await page.goto("/");
  await app.button("Actions for Letter").click();
  await expect(page.getByRole("menuitem")).toHaveText([
    "Export…",
    "Package for a repository…",
  ]);
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  for (const [key, at] of [
    ["End", 1],
    ["Home", 0],
    ["ArrowUp", 1],
    ["ArrowDown", 0],
  ] as const) {
    await page.keyboard.press(key);
    await expect(page.getByRole("menuitem").nth(at)).toBeFocused();
  }
  await expect(app.button("Add an item")).toBeHidden();
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(
    page.getByRole("navigation", { name: "Settings" }).getByRole("link"),
  ).toHaveText([
    "Members",
    "Guidelines",
    "Contexts",
    "Hands",
    "Provider secrets",
    "Usage",
    "Your account",
  ]);
  await expect(page.getByRole("row")).toHaveCount(3);
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
});

test("each workspace has a library of its own, and a link leads into the right one", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  await scribe.upload("Letter", await printedPage(browser));
  await page.goto("/");
  const link = await app.tiles.getAttribute("href");
  const switcher = page.getByTitle("Switch workspace");
  const home = await switcher.innerText();
  await switcher.click();
  await page.getByRole("menuitem", { name: "New workspace" }).click();
  await app.submit("Create", { Name: "Maps" });
  await expect(switcher).toHaveText("Maps");
  await page.goto("/");
  await expect(page.getByText("Nothing here yet")).toBeVisible();

  await page.goto(link!);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Letter");
  await app.choose(home, "Maps");
  await expect(page.getByText("Nothing here yet")).toBeVisible();
  await page.goto("/?workspace_id=999999");
  await expect(page.getByRole("heading")).toHaveText(
    "You are not a member of this workspace",
  );
});
