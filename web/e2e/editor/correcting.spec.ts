import {
  boxOf,
  expect,
  expectAccessible,
  LETTER,
  printedPage,
} from "../support";
import { test } from "./editor";

test("an upload's text arrives, is corrected and published by keyboard alone, and is read anonymously", async ({
  editor,
  page,
  scribe,
  browser,
  playwright,
}) => {
  const pages = await scribe.upload(
    "Letters",
    await printedPage(browser),
    await printedPage(browser, ["A second sheet of paper"], "second.png"),
  );
  await editor.open(pages[0]);
  await editor.expectLines(LETTER);
  await expect(page.getByRole("progressbar")).toBeHidden();
  await expect(editor.line(1)).toBeFocused();
  await expect(editor.status).toHaveText("No changes");

  await editor.press(
    "Enter",
    "ArrowDown",
    "Delete",
    "Delete",
    "Delete",
    "Delete",
  );
  await page.keyboard.type("Snow");
  await editor.press("Enter");
  await expect(editor.status).toHaveText("Saved");
  await expect(editor.line(3)).toHaveAccessibleDescription(
    "Edited by a person",
  );
  await expect(editor.line(2)).toHaveAccessibleDescription("");

  await editor.press("ControlOrMeta+Shift+Enter");
  const address = await page
    .getByRole("link", { name: "Published" })
    .getAttribute("href");
  const read = async () =>
    (await (await playwright.request.newContext()).get(address!)).text();
  expect(await read()).toContain("Snow came over the hills before noon");

  await page.keyboard.type("Secret ");
  await expect(page.getByText("Draft is ahead")).toBeVisible();
  await editor.press("PageDown");
  await editor.expectLines(["A second sheet of paper"]);
  await expect
    .poll(() => scribe.texts(pages[0]))
    .toContain(`Secret ${LETTER[3]}`);
  expect(await read()).not.toContain("Secret");
  await editor.press("PageUp");
  await expect(editor.line(4)).toHaveValue(`Secret ${LETTER[3]}`);
});

test("Tab goes from one doubtful word to the next, and then leaves the transcript", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await scribe.rewrite(letter, (json) => {
    const stored = JSON.parse(json);
    for (const item of stored.items)
      if (item.textGranularity === "word")
        item.confidence = ["sheep", "mill"].includes(item.body[0].value)
          ? 0.3
          : 0.99;
    return JSON.stringify(stored);
  });
  await editor.open(letter);
  await expect(page.locator("mark.doubtful")).toHaveText(["sheep", "mill"]);
  await editor.press("Tab");
  await page.keyboard.type("goats");
  await editor.press("Tab", "Tab");
  await expect(editor.line(2)).toHaveValue(
    "with forty goats and the morning post",
  );
  await expect(page.locator("mark.doubtful")).toHaveText(["mill"]);
  await expect(editor.line(4)).not.toBeFocused();
});

test("find and replace changes every line, and undoes as one step", async ({
  editor,
  page,
  letter,
}) => {
  await editor.open(letter);
  await editor.press("ControlOrMeta+f");
  await page.keyboard.type("THE");
  await expect(page.getByRole("search").getByRole("status")).toHaveText(
    "1 of 6",
  );
  await editor.button("Match case").click();
  await page.getByRole("textbox", { name: "Find" }).fill("the");
  await page.getByRole("textbox", { name: "Replace with" }).fill("ye");
  await expectAccessible(page);
  await editor.button("Replace all").click();
  await editor.expectLines(LETTER.map((line) => line.replaceAll("the", "ye")));
  await editor.press("Escape", "ControlOrMeta+z");
  await editor.expectLines(LETTER);
});

test("an input method, the palette and right-to-left text all reach the server", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await page.clock.install();
  await editor.open(letter);
  const browser = await page.context().newCDPSession(page);
  await browser.send("Input.imeSetComposition", {
    text: "とうきょう",
    selectionStart: 5,
    selectionEnd: 5,
  });
  // The reading is not yet text, and a colleague's change waits for it.
  const fetched = page.waitForResponse(
    async (response) =>
      response.url().endsWith("/GetPageChanges") &&
      (await response.body()).includes("meanwhile"),
  );
  await scribe.rewrite(letter, (json) => json.replace(LETTER[3], "meanwhile"));
  await fetched;
  await page.clock.runFor(5000);
  await expect(editor.status).toHaveText("Unsaved");
  await expect(editor.line(4)).toHaveValue(LETTER[3]);
  await editor
    .line(1)
    .dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await browser.send("Input.insertText", { text: "東京" });
  await expect(editor.line(1)).toBeFocused();

  await editor.press("Enter", "ControlOrMeta+.");
  await expectAccessible(page);
  await editor.press("ArrowRight", "Enter");
  await expect(editor.line(2)).toBeFocused();

  await editor.line(3).fill("שלום עולם");
  await expect(editor.line(3)).toHaveCSS("direction", "rtl");
  await editor.press("ArrowLeft");
  await expect(editor.line(4)).toBeFocused();
  await editor.save();
  expect(await scribe.texts(letter)).toEqual([
    `東京${LETTER[0]}`,
    `ß${LETTER[1]}`,
    "שלום עולם",
    "meanwhile",
  ]);
  const [first, second] = (await scribe.annotations(letter, "word"))
    .filter(({ body }) => /[א-ת]/.test(body[0].value))
    .map(boxOf);
  expect(first.x).toBeGreaterThan(second.x + second.w);
  expect(second.w).toBeGreaterThan(100);
});

test("markup in a name or a line stays text", async ({
  editor,
  page,
  scribe,
  browser,
}) => {
  const markup = `<img src=x onerror="document.title='run'"><b>&amp;`;
  const [uploaded] = await scribe.transcribe(
    markup,
    await printedPage(browser),
  );
  await editor.open(uploaded);
  await editor.line(1).fill(markup);
  await editor.save();
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toContainText(markup);
  await expect(editor.line(1)).toHaveValue(markup);
  await editor.button("History").click();
  await expect(page.locator("ins").first()).toContainText("<img");
  await expect(page.locator("img, b")).toHaveCount(0);
});

test("unknown properties and big numbers survive the browser", async ({
  editor,
  scribe,
  letter,
}) => {
  const extra = `"x:ledger":{"id":12345678901234567890123,"sum":1.50,"tiny":1E-400}`;
  await scribe.rewrite(letter, (json) =>
    json
      .replace(`"textGranularity":"line"`, `${extra},$&`)
      .replace(`"items":`, `${extra},$&`),
  );
  await editor.open(letter);
  await editor.append(1, " sharp");
  await editor.save();
  expect((await scribe.texts(letter))[0]).toBe(`${LETTER[0]} sharp`);
  expect(
    (await scribe.page(letter)).annotationPageJson.split(extra),
  ).toHaveLength(3);
});

test("history shows a sitting by letters and words, and restores a revision", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await editor.line(1).fill(LETTER[0].replace("ferry", "wherry"));
  await editor.save();
  await editor.line(3).fill(LETTER[2].replace("came over", "fell upon"));
  await editor.save();
  await editor.button("History").click();
  await expect(page.locator("del")).toHaveText(["f", "came over"]);
  await expect(page.locator("ins")).toHaveText(["wh", "fell upon"]);
  await expect(page.getByRole("radio")).toHaveCount(3);
  await page.getByLabel("Show every save").check();
  await expect(page.getByRole("radio")).toHaveCount(4);
  await expectAccessible(page);
  await page.getByText("Transcribed by a model").click();
  await page.getByRole("button", { name: "Restore this version" }).click();
  await editor.expectLines(LETTER);
  expect(await scribe.texts(letter)).toEqual(LETTER);
});

test("a page is marked as ground truth and downloaded with what was just typed", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await editor.append(1, " sharp");
  await editor.choose("Mark as ground truth");
  await expect(page.getByText("Ground truth", { exact: true })).toBeVisible();
  expect((await scribe.page(letter)).groundTruth).toBe(true);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    editor.choose("Download plain text"),
  ]);
  expect(
    String(Buffer.concat(await (await download.createReadStream()).toArray())),
  ).toContain("seven sharp");
});

test("a reader cannot edit, and a transcriber or a reviewer cannot publish", async ({
  colleague,
  letter,
}) => {
  for (const [role, editable] of [
    ["read", false],
    ["transcriber", true],
    ["reviewer", true],
  ] as const) {
    const { page } = await colleague(role);
    await page.goto(letter.link);
    await expect(page.getByRole("textbox", { name: "Line 1" })).toBeEditable({
      editable,
    });
    await expect(page.getByRole("button", { name: "Publish" })).toHaveCount(0);
    if (!editable) continue;
    await page.getByTitle("State of the page").click();
    await expect(page.getByRole("menuitem", { name: "Approve" })).toHaveCount(
      role === "reviewer" ? 1 : 0,
    );
  }
});

test("? lists the keys, and the editor fits a tablet", async ({
  editor,
  page,
  letter,
}) => {
  await page.setViewportSize({ width: 768, height: 1024 });
  await editor.open(letter);
  await expect(editor.button("Publish")).toBeInViewport({ ratio: 1 });
  await expect(editor.line(4)).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await editor.press("Escape", "?");
  await expect(page.getByRole("dialog")).toContainText("Next doubtful word");
  await expectAccessible(page);
  await editor.press("Escape", "Enter");
  await expect(editor.line(1)).toBeFocused();
  await editor.press("ControlOrMeta+f");
  await editor.button("Special characters").click();
  await expect(page.locator(".palette")).toBeInViewport({ ratio: 1 });
});

test("a link to a page that is not there says so", async ({ page }) => {
  await page.goto("/editor?itemImageId=999999");
  await expect(page.getByRole("main")).toContainText(
    "It was deleted, or it belongs to another workspace.",
  );
});
