import { readFile } from "node:fs/promises";
import { EditorPage } from "../editor/editor";
import { expect, expectAccessible, numberedPages } from "../support";
import { App, test } from "./app";

test("an assigned page is handed in, returned to its transcriber, kept from the public, and counted in the report", async ({
  app,
  page,
  scribe,
  browser,
  colleague,
}) => {
  const [first, second] = await scribe.transcribe(
    "Letter",
    ...(await numberedPages(browser, "1.png", "2.png")),
  );
  const { itemId } = first;
  await scribe.call("ProjectService/DescribeItem", {
    itemId,
    collection: "Box 1",
  });
  const transcriber = await colleague("transcriber");
  const theirs = new App(transcriber.page);
  const editor = new EditorPage(transcriber.page);
  const returned = transcriber.page.getByRole("region", {
    name: "Returned to you",
  });

  await test.step("Assign opens on no choice, and then on the assignee", async () => {
    const member = app.dialog.getByLabel("Member");
    await page.goto(`/items/${itemId}`);
    await app.choose("Actions for Letter", "Assign");
    await expect(member).toHaveValue("");
    await app.complete("Assign", {
      Member: `Colleague (${transcriber.email})`,
    });
    await expect(page.getByRole("definition")).toHaveText(["Colleague"]);
    await app.choose("Actions for Letter", "Assign");
    await expect(member.locator(":checked")).toContainText(transcriber.email);
    await app.complete("Cancel");
  });

  await test.step("guidelines for the collection show in the editor", async () => {
    await app.button("Write guidelines").click();
    await app.dialog.getByLabel("How to transcribe").fill("Keep the spelling.");
    await app.complete("Save");
    await editor.open(first);
    await editor.button("Guidelines").click();
    await expect(theirs.dialog).toContainText("Box 1Keep the spelling.");
  });

  await test.step("a page that is opened from its item keeps to that collection", async () => {
    await transcriber.page.goto(`/items/${itemId}`);
    await theirs.tiles.first().click();
    await editor.append(1, ",");
    await editor.save();
    await editor.append(1, " sharp");
    await editor.append(2, ".");
    await editor.button("Hand in").click();
    await expect(transcriber.page.getByLabel("Page number")).toHaveValue("2");
    expect(new URL(transcriber.page.url()).searchParams.get("collection")).toBe(
      "Box 1",
    );
  });

  await test.step("the transcriber sees what is returned, and nobody else does", async () => {
    await scribe.mark(first, "IN_PROGRESS", "No <b>sharp</b> here");
    await transcriber.page.goto("/");
    await expect(returned.getByRole("listitem")).toHaveText([
      "Letter, 1.png by Administrator: No <b>sharp</b> here",
    ]);
    await expectAccessible(transcriber.page);
    await expect(page.getByRole("list", { name: "Pages" })).toContainText(
      "Returned",
    );
    await expect(page.getByText("Returned to you")).toBeHidden();
  });

  await test.step("publishing leaves the returned page out", async () => {
    await app.button("Publish").click();
    await expect(
      app.dialog.getByLabel("Also 1 page that a reviewer returned"),
    ).not.toBeChecked();
    await app.complete("Publish 1 page");
    expect((await scribe.page(first)).publishedRevision).toBeUndefined();
    expect((await scribe.page(second)).publishedRevision).toBeDefined();
  });

  await test.step("the report counts a line once, however often it was saved", async () => {
    await returned.getByRole("link").click();
    await expect(editor.line(1)).toHaveValue(/sharp$/);
    await scribe.mark(second, "APPROVED");
    await app.choose("Actions for Letter", "Activity");
    const figures = (name: string) =>
      app.dialog.getByRole("row", { name }).getByRole("cell");
    await expect(figures("Colleague")).toHaveText(["1", "2", "1", "0"]);
    await expect(figures("Administrator")).toHaveText(["0", "0", "0", "1"]);
    await expectAccessible(page);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      app.button("Download as CSV").click(),
    ]);
    expect(await readFile(await download.path(), "utf8")).toMatch(
      /Colleague.*,1,2,1,0/,
    );
  });
});

test("a sheet's preview tells of a move and of a field in another case, and Cancel changes nothing", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const [{ itemId }] = await scribe.upload(
    "Letter",
    ...(await numberedPages(browser, "1.png")),
  );
  const record = { fields: [{ label: "Creator", value: "Émile" }] };
  await scribe.call("ProjectService/DescribeItem", { itemId, record });
  await page.goto("/");
  await app.choose("Actions for the whole library", "Apply a spreadsheet");
  const buffer = Buffer.from(`id,collection,creator\n${itemId},Box 2,Ada\n`);
  await app.dialog
    .getByLabel("CSV file")
    .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer });
  await app.submit("Preview");
  await expect(app.dialog).toContainText("moves to another collection");
  await expect(app.dialog.getByRole("row")).toHaveText([
    "ItemFieldChange",
    "LettercollectionBox 2",
    "LetterCreatorÉmileAda",
  ]);
  await app.complete("Cancel");
  expect(
    (await scribe.call("ItemService/GetItem", { itemId })).item.record,
  ).toEqual(record);
});
