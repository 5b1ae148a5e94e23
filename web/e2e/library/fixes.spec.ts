import {
  boxOf,
  expect,
  expectAccessible,
  LETTER,
  onItsSide,
  printedPage,
  type Upload,
} from "../support";
import { test } from "./app";

const chosen = (file: Upload) => ({
  ...file,
  mimeType: "application/octet-stream",
});

function alto(text: string): Upload {
  const xml = `<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page WIDTH="1200" HEIGHT="800"><PrintSpace>
    <TextBlock HPOS="100" VPOS="110" WIDTH="800" HEIGHT="50"><TextLine HPOS="100" VPOS="110" WIDTH="800" HEIGHT="50">
    <String CONTENT="${text}"/></TextLine></TextBlock></PrintSpace></Page></Layout></alto>`;
  return { name: "letter.xml", buffer: Buffer.from(xml) };
}

test("an image of the other orientation is turned in a preview, and the boxes stay on their words", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const scan = await printedPage(browser);
  const [letter] = await scribe.transcribe("Letter", scan);
  const boxes = (await scribe.annotations(letter)).map(boxOf);
  await page.goto(`/items/${letter.itemId}`);
  await expect(app.tiles).toHaveCount(1);
  // With thousands of pages, their closed menus would be most of the document.
  await expect(page.getByRole("menuitem", { includeHidden: true })).toHaveCount(
    0,
  );
  await app.choose("Actions for page letter.png", "Replace the image");
  await app.dialog.getByLabel("Image").setInputFiles(chosen(onItsSide(scan)));
  await expect(app.dialog).toContainText("the boxes will not fit");
  const turn = app.dialog.getByLabel("Turn of the new file");
  await expect(turn).toHaveValue("");
  await turn.selectOption("A quarter to the right");
  await expect(app.dialog.getByAltText("The new scan")).toHaveCSS(
    "rotate",
    "90deg",
  );
  await expect(app.dialog).not.toContainText("the boxes will not fit");
  await expectAccessible(page);
  await app.complete("Replace");

  const { item } = await scribe.call("ItemService/GetItem", {
    itemId: letter.itemId,
  });
  expect(item.images).toMatchObject([
    { filename: "sideways.png", quarterTurns: 1, width: 1200, height: 800 },
  ]);
  expect((await scribe.annotations(letter)).map(boxOf)).toEqual(boxes);
});

test("after a damaged image is refused, a good one of the same name and size is inserted", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const scan = await printedPage(browser);
  const [letter] = await scribe.upload("Letter", scan);
  await page.goto(`/items/${letter.itemId}`);
  await app.choose("Actions for page letter.png", "Insert a page before");
  const image = app.dialog.getByLabel("Image");
  const name = "cover.png";
  await image.setInputFiles(
    chosen({ name, buffer: Buffer.from(scan.buffer).fill(0, 100) }),
  );
  await app.submit("Insert", { Context: "tesseract" });
  await expect(app.dialog.getByRole("alert")).toContainText("damaged");
  await image.setInputFiles(chosen({ ...scan, name }));
  await app.complete("Insert");
  await expect(app.tiles).toHaveText(["cover.png", "letter.png"]);
});

test("a file replaces a person's text only when told to, and bulk work says what it leaves alone", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const [letter] = await scribe.transcribe(
    "Letter",
    await printedPage(browser),
  );
  await scribe.rewrite(letter, (json) => json.replaceAll("ferry", "wherry"));
  await page.goto(`/items/${letter.itemId}`);
  await app.choose("Actions for page letter.png", "Update the text");
  await app.dialog
    .getByLabel(/^File/)
    .setInputFiles(chosen(alto("The packet left")));
  await app.submit("Update");
  await app.dialog.getByLabel("Replace what people have written").check();
  expect(await scribe.texts(letter)).toContain(
    LETTER[0].replace("ferry", "wherry"),
  );
  await app.submit("Update");
  await expect(app.dialog).toContainText("The text is updated");
  await app.complete("Done");
  expect(await scribe.texts(letter)).toEqual(["The packet left"]);

  await app.choose("Actions for Letter", "Reprocess");
  await app.dialog.getByLabel(/^Context/).selectOption("tesseract");
  await expect(app.dialog).toContainText(
    /0 pages to read again.*1 page with imported text/,
  );
});

test("neither a description nor a publication passes over what a colleague did meanwhile", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const [letter] = await scribe.transcribe(
    "Letter",
    await printedPage(browser),
  );
  const { itemId } = letter;
  await page.goto(`/items/${itemId}`);
  await app.choose("Actions for Letter", "Describe");
  await app.dialog.getByLabel("Language").fill("English");
  await scribe.call("ProjectService/DescribeItem", {
    itemId,
    record: { identifier: "MS 1" },
  });
  await app.submit("Save");
  await expect(app.dialog.getByRole("alert")).toBeVisible();
  await app.complete("Cancel");
  await page.reload();
  await expect(page.getByRole("definition")).toHaveText(["MS 1"]);

  await app.button("Publish").click();
  await expect(app.button("Publish 1 page")).toBeVisible();
  await scribe.rewrite(letter, (json) => json.replaceAll("ferry", "wherry"));
  await app.submit("Publish 1 page");
  await expect(app.dialog).toContainText("nothing was published");
  expect((await scribe.page(letter)).publishedRevision).toBeUndefined();
});
