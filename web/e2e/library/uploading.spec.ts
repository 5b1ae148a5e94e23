import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { EditorPage } from "../editor/editor";
import {
  expect,
  expectAccessible,
  LETTER,
  numberedPages,
  printedPage,
} from "../support";
import { test } from "./app";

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

  const link = page.url();
  await app.add();
  await app.pick([letter]);
  await expect(page).toHaveURL(link);
  expect(await scribe.items()).toHaveLength(1);
});

test("a dropped folder shows its pages in natural order before it uploads", async ({
  app,
  page,
  browser,
}, { outputDir }) => {
  const names = ["1.png", "2.PNG", "10.png", "annexe é/1.png"];
  for (const { name, buffer } of await numberedPages(
    browser,
    ...names,
    "notes.txt",
    ".DS_Store",
  )) {
    const path = join(outputDir, "Diary", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, buffer);
  }
  await page.goto("/");
  await expect(app.button("Try a sample page")).toBeVisible();
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 600,
      y: 400,
      data: {
        items: [],
        files: [join(outputDir, "Diary")],
        dragOperationsMask: 1,
      },
    });
  }
  await expect(
    page.getByRole("list", { name: "Pages, in order" }).locator("bdi"),
  ).toHaveText(names);
  await expect(app.dialog).toContainText("1 file left out");
  await expectAccessible(page);
  await app.submit("Upload 4 pages", { Context: "tesseract" });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Diary");
  await expect(app.tiles).toHaveText(["1.png", "2.PNG", "10.png", "1.png"]);
});

test("after a reload a batch asks for the same files, and sends only the missing ones", async ({
  app,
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

  await expect(
    page.getByText("Ledger is unfinished. 1 of 3 files uploaded."),
  ).toBeVisible();
  await app.button("Resume").click();
  const missing = page
    .getByRole("list", { name: "Missing files" })
    .getByRole("listitem");
  await expect(missing).toHaveCount(2);
  await expectAccessible(page);
  let sent = 0;
  page.on(
    "request",
    (request) => (sent += Number(request.url().endsWith("/UploadItemImage"))),
  );
  await app.pick(files);
  await expect(app.tiles).toHaveText(["1.png", "2.png", "3.png"]);
  expect([sent, (await scribe.items()).length]).toEqual([2, 1]);
  await page.goto("/");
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

test("a lost answer is made good, a damaged file is named, and the batch finishes without it", async ({
  app,
  page,
  browser,
}) => {
  const [first, last] = await numberedPages(browser, "1.png", "3.png");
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
  ]);
  await app.submit("Upload 3 pages");
  await expect(
    page.getByRole("list", { name: "Missing files" }).getByRole("listitem"),
  ).toHaveText([/^2\.png.*PDF/]);
  await app.submit("Finish without the rest");
  await expect(app.tiles).toHaveText(["1.png", "3.png"]);

  await app.button("Add pages").click();
  await app.pick(await numberedPages(browser, "5.png", "4.png"));
  await app.complete("Upload 2 pages", { Context: "tesseract" });
  await expect(app.tiles).toHaveText(["1.png", "3.png", "4.png", "5.png"]);
});
