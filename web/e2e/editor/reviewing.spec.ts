import { expect, expectAccessible, LETTER, numberedPages } from "../support";
import { EditorPage, test } from "./editor";

test("the next step is the loudest button, and neither blanking nor publishing a returned page takes one click", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  const loudest = page.locator("header .primary");
  await scribe.mark(letter, "IN_PROGRESS", "Line 2 is wrong");
  await scribe.call("ProjectService/SaveGuidelines", {
    text: "Keep the spelling.",
  });
  await editor.open(letter);
  await editor.button("Guidelines").click();
  await expect(page.getByRole("dialog")).toContainText("Keep the spelling.");
  await editor.press("Escape");
  await expect(loudest).toHaveText(["Hand in"]);
  await editor.button("Publish").click();
  await expect(page.getByRole("dialog")).toContainText("Line 2 is wrong");
  await editor.button("Cancel").click();
  await loudest.click();
  await expect(loudest).toHaveText(["Approve"]);
  await expect(page.getByText("No page is free")).toBeVisible();
  await loudest.click();
  await expect(loudest).toHaveText(["Publish"]);

  await page.getByTitle("State of the page").click();
  await page.getByRole("menuitem", { name: "The page is blank" }).click();
  await expect(page.getByRole("dialog")).toContainText(
    "has been approved. This removes 4 lines",
  );
  await editor.button("Cancel").click();
  expect(await scribe.texts(letter)).toEqual(LETTER);
  expect((await scribe.page(letter)).publishedRevision).toBeUndefined();
});

test.describe("on a phone", () => {
  test.use({
    viewport: { width: 390, height: 844 },
    hasTouch: true,
    isMobile: true,
  });

  test("a reviewer corrects line by line, and is offered the last page that a colleague handed in and stayed on", async ({
    editor,
    page,
    scribe,
    browser,
    colleague,
  }) => {
    const pages = await scribe.transcribe(
      "Two",
      ...(await numberedPages(browser, "1.png", "2.png")),
    );
    await scribe.mark(pages[0], "NEEDS_REVIEW");
    const transcriber = await new EditorPage(
      (await colleague("transcriber")).page,
    ).open(pages[1]);
    const released = transcriber.page.waitForResponse("**/OpenPage");
    await transcriber.button("Hand in").click();
    await released;

    await editor.open(pages[0]);
    await editor.button("Next line").tap();
    await page.keyboard.type("And ");
    await expect(editor.line(2)).toHaveValue(`And ${LETTER[1]}`);
    for (const button of await page
      .locator("header, .toolbar")
      .getByRole("button")
      .all())
      await expect(button).toBeInViewport({ ratio: 1 });
    await expectAccessible(page);
    await editor.button("Approve").tap();
    await expect(page.getByLabel("Page number")).toHaveValue("2");
    expect(await scribe.texts(pages[0])).toContain(`And ${LETTER[1]}`);
  });
});
