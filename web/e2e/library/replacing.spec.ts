import { expect, expectAccessible, expectToFit, typedPage } from "../support";
import { test } from "./app";

test("a word is replaced across an item from a wall of its images, reopening what it says, and is put back as a whole", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const before = [
    ["Mr Rced came with Mrs Rced"],
    ["A letter from Rced", "of Rcedham"],
  ];
  const pages = await scribe.upload(
    "Letters",
    ...(await Promise.all(
      before.map((lines, at) => typedPage(browser, lines, `${at + 1}.png`)),
    )),
  );
  const texts = () => Promise.all(pages.map((one) => scribe.texts(one)));
  await scribe.mark(pages[1], "APPROVED");
  await page.goto(`/items/${pages[0].itemId}`);
  await app.choose("Actions for Letters", "Replace text");
  await app.submit("Show the matches", { Find: "Rced" });
  const tiles = app.dialog.getByRole("list", { name: "Matches" });
  await expect(tiles.locator("img")).toHaveCount(3);
  await expect(app.dialog).toContainText("This reopens 1 approved page");
  await tiles.getByRole("checkbox", { name: /Mrs Rced/ }).uncheck();
  await app.dialog.getByLabel("Replace with").fill("Reed");
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await expectToFit(page);
  await app.button("Replace 2 matches").click();
  await expect(app.dialog).toContainText(
    "Replaced 2 matches on 2 pages. Reopened:",
  );
  expect(await texts()).toEqual([
    ["Mr Reed came with Mrs Rced"],
    ["A letter from Reed", "of Rcedham"],
  ]);

  await page.reload();
  await app.choose("Actions for Letters", "Replace text");
  await app.button("Undo the replacement of Rced").click();
  await expect(app.dialog).toContainText("Took back 2 matches on 2 pages.");
  await expect(app.dialog.getByText("Undone")).toBeVisible();
  expect(await texts()).toEqual(before);
});

test("the wall's last part keeps the keyboard's place", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const lines = Array<string>(8).fill("to ".repeat(8).trim());
  const [one] = await scribe.upload("Lines", await typedPage(browser, lines));
  await page.goto(`/items/${one.itemId}`);
  await app.choose("Actions for Lines", "Replace text");
  await app.submit("Show the matches", { Find: "to" });
  await app.button("Next").press("Enter");
  await page.keyboard.press("Enter");
  await expect(app.dialog).toContainText("61 to 64 of 64 matches");
  await expect(app.button("Next")).toBeDisabled();
  await expect(app.button("Next")).toBeFocused();
});
