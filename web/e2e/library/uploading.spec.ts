import { EditorPage } from "../editor/editor";
import {
  expect,
  expectAccessible,
  LETTER,
  numberedPages,
  printedPage,
  printedPdf,
} from "../support";
import { App, test } from "./app";

test("an empty library offers a sample page, which opens in the editor with its text", async ({
  app,
  page,
}) => {
  await page.goto("/");
  await expect(app.button("Try a sample page")).toBeVisible();
  await expectAccessible(page);
  await app.button("Try a sample page").click();
  await expect(
    page.getByRole("textbox", { name: "Line 2", exact: true }),
  ).toHaveValue("The Ferry at Withy Sound");
});

test("one chosen file uploads at once, can be cancelled, and the next time opens the editor on its job", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const letter = await printedPage(browser);
  await app.add();
  await expectAccessible(page);
  const flow = await app.stallUploads(0);
  await app.pick([letter]);
  await expect(app.dialog.getByRole("status")).toHaveText("Uploading");
  await expectAccessible(page);
  expect(await scribe.items()).toHaveLength(1);
  await app.complete("Cancel upload");
  expect(await scribe.items()).toEqual([]);

  await flow();
  await app.add();
  await app.pick([letter]);
  await expect(page).toHaveURL(
    /\/editor\?itemImageId=\d+&itemId=item_.+&jobId=\d+&workspace_id=\d+$/,
  );
  await new EditorPage(page).expectLines(LETTER);

  await app.add();
  await app.pick([letter]);
  await expect(app.dialog).toContainText("“letter” already has letter.png.");
  expect(await scribe.items()).toHaveLength(1);
  await app.submit("Add a second copy");
  await expect(page).toHaveURL(/\/editor\?/);
  expect(await scribe.items()).toHaveLength(2);
});

test("a dropped tree becomes items in the open collection, with its OCR and a language, and again adds only what is new", async ({
  app,
  page,
  scribe,
  browser,
}, { outputDir }) => {
  const scans = await numberedPages(
    browser,
    "Box/Diary/1.png",
    "Box/Diary/10.png",
    "Box/été/1.png",
    "Box/Diary/2.PNG",
  );
  const hocr = `<div class="ocr_page" title="bbox 0 0 1200 800"><span class="ocr_line" title="bbox 100 100 900 160">Their own text</span></div>`;
  const tree = [
    ...scans.slice(0, 3),
    { name: "Box/Diary/hocr/1.html", buffer: Buffer.from(hocr) },
    { name: "Box/notes.txt", buffer: Buffer.from("a note") },
    await printedPdf(browser, "Box/Log.pdf", [LETTER[0]]),
  ];
  await page.goto("/?collection=Papers");
  await app.drop(outputDir, tree);
  await expect(
    page.getByRole("list", { name: "New items" }).getByRole("listitem"),
  ).toHaveText([
    /^Papers\/Box\/Diary\s*2 pages, 1 with text$/,
    /^Papers\/Box\/été\s*1 page$/,
    /^Papers\/Box\/Log\s*a document/,
  ]);
  await expect(app.dialog).toContainText("1 file left out");
  await expectAccessible(page);
  await app.submit("Upload 3 items", {
    Context: "tesseract",
    Language: "English",
  });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Box");
  await expect(app.tiles).toHaveText(["Diary", "été", "Log"]);
  const itemId = (await scribe.items()).find(
    ({ name }) => name === "Diary",
  )!.id;
  const [first, last] = (await scribe.call("ItemService/GetItem", { itemId }))
    .item.images;
  expect(
    await scribe.texts({ itemImageId: first.id, itemId, jobId: "", link: "" }),
  ).toEqual(["Their own text"]);
  const { job } = await scribe.call(
    "TranscriptionService/GetTranscriptionJob",
    { jobId: last.jobId },
  );
  expect(
    (
      await scribe.call("ContextService/GetContext", {
        contextId: job.contextId,
      })
    ).context.languages,
  ).toEqual(["eng"]);

  const sent = app.watchUploads();
  await page.goto("/?collection=Papers");
  await app.drop(outputDir, [...tree, scans[3]]);
  await app.submit("Upload 3 items");
  await expect(app.dialog).toContainText("Log.pdf was added before");
  expect([sent.length, (await scribe.items()).length]).toEqual([1, 3]);
  await page.goto(`/items/${itemId}`);
  await expect(app.tiles).toHaveText(["1.png", "2.PNG", "10.png"]);
});

test("a file that is dropped on an item becomes its page, also after that page was removed", async ({
  app,
  page,
  scribe,
  browser,
}, { outputDir }) => {
  const [first, second] = await numberedPages(browser, "1.png", "2.png");
  const [{ itemId }] = await scribe.upload("Ledger", first);
  await page.goto(`/items/${itemId}`);
  await app.drop(outputDir, [second]);
  await expect(app.tiles).toHaveText(["1.png", "2.png"]);
  await expect(app.dialog).toBeHidden();
  const added = async () =>
    (await scribe.call("ItemService/GetItem", { itemId })).item.images[1];
  await scribe.waitForJob((await added()).jobId);
  const { id: itemImageId, revision: expectedRevision } = await added();
  await scribe.call("ProjectService/RemovePage", {
    itemImageId,
    expectedRevision,
  });
  await expect(app.tiles).toHaveText(["1.png"]);
  await app.drop(outputDir, [second]);
  await expect(app.tiles).toHaveText(["1.png", "2.png"]);
});

test("an interrupted upload shows as unfinished in every browser, and another sends only the missing files", async ({
  app,
  colleague,
  page,
  scribe,
  browser,
}) => {
  const files = await numberedPages(browser, "1.png", "2.png", "3.png");
  await app.add();
  const flow = await app.stallUploads(1);
  await app.pick(files);
  await app.submit("Upload 3 pages", { Name: "Ledger" });
  await expect(app.dialog.getByRole("status")).toHaveText(
    "1 of 3 files uploaded",
  );
  await page.reload();
  await flow();

  const unfinished = "Ledger is unfinished. 2 files have not arrived.";
  await expect(page.getByText(unfinished)).toBeVisible();

  const other = new App((await colleague()).page);
  await other.page.goto("/");
  await expect(other.page.getByText("2 files to come")).toBeVisible();
  await other.tiles.click();
  await expect(other.page.getByText(unfinished)).toBeVisible();
  await other.button("Resume").click();
  await expect(
    other.page
      .getByRole("list", { name: "Missing files" })
      .getByRole("listitem"),
  ).toHaveCount(2);
  await expectAccessible(other.page);
  const sent = other.watchUploads();
  await other.pick(files);
  await expect(other.tiles).toHaveText(["1.png", "2.png", "3.png"]);
  expect([sent.length, (await scribe.items()).length]).toEqual([2, 1]);
  await page.reload();
  await expect(app.tiles).toHaveText(["Ledger"]);
  await expect(app.button("Resume")).toBeHidden();
});

test("a cancelled batch keeps what had arrived, and the same files can be uploaded again", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const files = await numberedPages(browser, "1.png", "2.png");
  await app.add();
  const flow = await app.stallUploads(1);
  await app.pick(files);
  await app.submit("Upload 2 pages");
  await expect(app.dialog.getByRole("status")).toHaveText(
    "1 of 2 files uploaded",
  );
  await app.complete("Continue in the background");
  await app.button("Show").click();
  await app.submit("Cancel upload");
  await expect(app.dialog).toContainText(
    "The item keeps the 1 page that had arrived.",
  );

  await flow();
  await app.add();
  await app.pick(files);
  await app.submit("Upload 2 pages");
  await expect(page).toHaveURL(/\/items\//);
  expect((await scribe.items()).map(({ imageCount }) => imageCount)).toEqual([
    "2",
    "1",
  ]);
});

test("a lost answer is made good, a damaged file is named, a mended one takes its place, and the batch finishes without the other", async ({
  app,
  page,
  browser,
}) => {
  const [first, mended, last] = await numberedPages(
    browser,
    "1.png",
    "2.png",
    "3.png",
  );
  await app.add();
  await page.route(
    "**/UploadItemImage",
    (route) => route.fetch().then(() => route.abort()),
    { times: 1 },
  );
  await app.pick([
    first,
    { name: "2.png", buffer: Buffer.from("%PDF-1.7") },
    last,
    { name: "6.png", buffer: Buffer.from("torn") },
  ]);
  await app.submit("Upload 4 pages");
  const missing = page
    .getByRole("list", { name: "Missing files" })
    .getByRole("listitem");
  await expect(missing).toHaveText([/^2\.png.*PDF/, /^6\.png/]);
  await app.pick([mended]);
  await expect(missing).toHaveText([/^6\.png/]);
  await app.submit("Finish without the rest");
  await expect(app.tiles).toHaveText(["1.png", "2.png", "3.png"]);

  await app.button("Add pages").click();
  await app.pick(await numberedPages(browser, "5.png", "4.png"));
  await app.complete("Upload 2 pages", { Context: "tesseract" });
  await expect(app.tiles).toHaveText([
    "1.png",
    "2.png",
    "3.png",
    "4.png",
    "5.png",
  ]);
});

test("a folder with METS becomes one item in its order, with its labels and without the copies", async ({
  app,
  page,
  scribe,
  browser,
}, { outputDir }) => {
  const scans = await numberedPages(
    browser,
    "Diary/media/back.png",
    "Diary/media/front.png",
    "Diary/thumbs/front.png",
  );
  const files = ["front", "back", "lost"].map(
    (id) => `<file ID="${id}"><FLocat href="media/${id}.png"/></file>`,
  );
  const mets = `<mets><fileSec><fileGrp>${files.join("")}</fileGrp></fileSec><structMap><div>
    <div ORDERLABEL="f. 1r"><fptr FILEID="front"/></div><div><fptr FILEID="back"/></div><div><fptr FILEID="lost"/></div>
    </div></structMap></mets>`;
  await page.goto("/");
  await app.drop(outputDir, [
    ...scans,
    { name: "Diary/mets.xml", buffer: Buffer.from(mets) },
  ]);
  await expect(app.dialog).toContainText("have no scan here: 3");
  await expect(app.dialog).toContainText("1 file left out");
  await app.submit("Upload 2 pages");
  await expect
    .poll(async () => {
      const [{ id: itemId, name } = {}] = await scribe.items();
      const found =
        itemId && (await scribe.call("ItemService/GetItem", { itemId }));
      return [name, ...(found?.item.images ?? []).map(({ label }) => label)];
    })
    .toEqual(["Diary", "f. 1r", "back.png"]);
});
