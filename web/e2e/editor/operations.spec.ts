import {
  boxOf,
  expect,
  expectAccessible,
  LETTER,
  numberedPages,
  PASSWORD,
  Scribe,
} from "../support";
import { EditorPage, test } from "./editor";

test("a split at the caret works offline, and meets a colleague's change as one conflict", async ({
  editor,
  page,
  context,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await context.setOffline(true);
  await editor.press(
    ...Array<string>(7).fill("ArrowRight"),
    "ControlOrMeta+Enter",
  );
  await page.keyboard.type("-");
  const split = [
    "The fer",
    "-ry left the harbour at seven",
    ...LETTER.slice(1),
  ];
  await editor.expectLines(split);
  await editor.append(5, " too");
  await scribe.rewrite(letter, (json) =>
    json.replace(LETTER[0], "The boat left"),
  );
  await page.goto("about:blank");

  await context.setOffline(false);
  await editor.open(letter);
  await expect(page.getByRole("region", { name: "Conflict" })).toContainText(
    /The fer\s+-ry left.*The boat left/s,
  );
  await expect
    .poll(() => scribe.texts(letter))
    .toEqual(["The boat left", LETTER[1], LETTER[2], `${LETTER[3]} too`]);
  await expectAccessible(page);
  await editor.button("Keep mine").click();
  await expect(editor.status).toHaveText("Saved");
  expect(await scribe.texts(letter)).toEqual(split.with(4, `${LETTER[3]} too`));
});

test("a join that a colleague has built on is not undone, and the editor says so", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await editor.press("ControlOrMeta+j");
  await editor.expectLines([`${LETTER[0]} ${LETTER[1]}`, ...LETTER.slice(2)]);
  await editor.save();
  await scribe.rewrite(letter, (json) =>
    json.replace("The ferry left", "A ferry left"),
  );
  await expect(editor.line(1)).toHaveValue(/^A ferry/);
  await editor.press("ControlOrMeta+z");
  await expect(page.getByText("That cannot be undone")).toBeVisible();
  await expect(page.locator("textarea")).toHaveCount(3);
});

test("two tabs that were closed offline both keep their words", async ({
  editor,
  page,
  context,
  scribe,
  letter,
}) => {
  const second = await new EditorPage(await context.newPage()).open(letter);
  await editor.open(letter);
  await editor.loseNetwork();
  await second.loseNetwork();
  await editor.append(1, " sharp");
  await expect(editor.status).toContainText("kept in this browser");
  await second.append(1, " or eight");
  await second.append(2, " bag");
  await second.page.goto("about:blank");
  await page.goto("about:blank");

  await context.setOffline(false);
  await editor.open(letter);
  await expect(page.getByRole("region", { name: "Conflict" })).toContainText(
    /seven or eight.*seven sharp/s,
  );
  await expect
    .poll(async () => (await scribe.texts(letter)).slice(0, 2))
    .toEqual([`${LETTER[0]} sharp`, `${LETTER[1]} bag`]);
});

test("a reload at once after typing offline keeps the last character", async ({
  editor,
  page,
  context,
  letter,
}) => {
  let text = LETTER[0];
  await editor.open(letter);
  for (const typed of [" sharp", " on the dot", " or so"]) {
    await editor.loseNetwork();
    await editor.append(1, typed);
    await page.reload().catch(() => undefined);
    await expect(editor.line(1)).toBeHidden();
    await page.goto("about:blank");
    await context.setOffline(false);
    await editor.open(letter);
    await expect(editor.line(1)).toHaveValue((text += typed));
  }
});

test("typing is not saved in the name of someone who signs in from another tab", async ({
  scribe,
  letter,
  colleague,
}) => {
  const [first, second] = [await colleague(), await colleague()];
  const editor = await new EditorPage(first.page).open(letter);
  const browser = new Scribe(first.page.request, scribe.url);
  await browser.post("/auth/sign-in", {
    email: second.email,
    password: PASSWORD,
  });
  await editor.append(1, " sharp");
  await expect(
    first.page.getByText("Someone else has signed in"),
  ).toBeVisible();
  expect(await scribe.texts(letter)).toEqual(LETTER);
  await browser.post("/auth/sign-in", {
    email: first.email,
    password: PASSWORD,
  });
  await expect(editor.status).toHaveText("Saved");
});

test("unsaved text and boxes follow a colleague's turn of the page", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  const release = await editor.holdSaves();
  await editor.append(1, " sharp");
  await editor.button("Draw a line").click();
  await editor.drag([900, 560], [1150, 620]);
  await page.keyboard.type("A note");
  const turned = page.waitForResponse(/previews/);
  await scribe.call("ProjectService/TurnPage", {
    itemImageId: letter.itemImageId,
    expectedRevision: (await scribe.page(letter)).revision,
    quarterTurns: 1,
  });
  release();
  await expect
    .poll(() => scribe.texts(letter))
    .toEqual([`${LETTER[0]} sharp`, ...LETTER.slice(1), "A note"]);
  await turned;
  const note = boxOf((await scribe.annotations(letter))[4]);
  for (const [side, wanted] of Object.entries({
    x: 180,
    y: 900,
    w: 60,
    h: 250,
  }))
    expect(Math.abs(note[side as "x"] - wanted)).toBeLessThan(6);
});

test("unsaved work on a deleted page is downloaded and let go", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await scribe.call("ItemService/DeleteItem", { itemId: letter.itemId });
  await editor.append(1, " sharp");
  await expect(page.getByText("This page is gone")).toBeVisible();
  await page.reload();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    editor.button("Download my lines").click(),
  ]);
  expect(
    String(Buffer.concat(await (await download.createReadStream()).toArray())),
  ).toBe(`${LETTER[0]} sharp\n`);
  await editor.button("Discard them").click();
  await expect(page.getByText("This page is gone")).toBeHidden();
  await expect(page.getByText("It was deleted")).toBeVisible();
});

test("a page is published while a line is read again, and that reading is the model's", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await editor.line(1).fill("wrong");
  let answer = () => {};
  const held = new Promise<void>((resolve) => (answer = resolve));
  await page.route("**/EnrichAnnotation", (route) =>
    held.then(() => route.continue()),
  );
  await editor.press("ControlOrMeta+e", "ControlOrMeta+Shift+Enter");
  await expect(page.getByRole("link", { name: "Published" })).toBeVisible();
  answer();
  await editor.expectLines(LETTER);
  await editor.save();
  expect((await scribe.annotations(letter))[0]).toMatchObject({
    writtenBy: "model",
  });
});

test("Page Down works offline, and past the pages at hand it stays put", async ({
  editor,
  page,
  context,
  scribe,
  browser,
}) => {
  const pages = await scribe.transcribe(
    "Three",
    ...(await numberedPages(browser, "1.png", "2.png", "3.png")),
  );
  const pictures: string[] = [];
  page.on(
    "requestfinished",
    (request) =>
      request.url().includes("display") && pictures.push(request.url()),
  );
  await editor.open(pages[0]);
  await expect.poll(() => pictures.length).toBe(2);
  await context.setOffline(true);
  await editor.append(1, " first");
  await editor.press("PageDown");
  await expect(page.getByLabel("Page number")).toHaveValue("2");
  await expect(page.locator(".scan")).toHaveAttribute("data-status", "shown");
  await editor.append(1, " second");
  await editor.press("PageDown");
  await expect(
    page.getByText("cannot be opened without a connection"),
  ).toBeVisible();
  await expect(page).toHaveURL(
    new RegExp(`itemImageId=${pages[1].itemImageId}&`),
  );
  await context.setOffline(false);
  await expect
    .poll(async () => [
      (await scribe.texts(pages[0]))[0],
      (await scribe.texts(pages[1]))[0],
    ])
    .toEqual([`${LETTER[0]} first`, `${LETTER[0]} second`]);
});
