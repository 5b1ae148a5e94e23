import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import {
  GetDocumentRequestSchema,
  GetDocumentResponseSchema,
} from "../../src/gen/scribe/v1/item_pb";
import { expect, expectAccessible, LETTER, printedPdf } from "../support";
import { test } from "./app";

test("a PDF chosen among the files goes in with its own text, and comes out searchable", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const book = await printedPdf(browser, "Ferry log.pdf", LETTER.slice(0, 2));
  await app.add();
  await app.pick([book]);
  await expect(app.dialog.getByLabel("own text")).toBeChecked();
  await expectAccessible(page);
  await app.submit("Upload");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Ferry log");
  await expect(app.tiles).toHaveText(["Page 1", "Page 2"]);
  await expect(page.getByText("Splitting")).toHaveCount(0);
  const [{ id: itemId }] = await scribe.items();
  expect(
    (await scribe.call("ItemService/GetItem", { itemId })).item.images.map(
      ({ jobId }: { jobId?: string }) => jobId,
    ),
  ).toEqual([undefined, undefined]);

  await app.button("Export").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    app.complete("Download", { Format: "Searchable PDF" }),
  ]);
  expect(download.suggestedFilename()).toMatch(/\.pdf$/);
  const text = execFileSync("pdftotext", [await download.path(), "-"], {
    encoding: "utf8",
  });
  expect(text.trim().split(/\s*\f/)).toEqual(LETTER.slice(0, 2));

  const second = await app.tiles.last().getAttribute("href");
  await app.choose("Actions for page Page 2", /^Move/);
  await app.complete("Move", { "New place": "1" });
  await expect(app.tiles.first()).toHaveAttribute("href", second!);
  await expect(app.tiles).toHaveText(["Page 1", "Page 2"]);

  await app.add();
  await app.pick([book]);
  await app.submit("Upload", { Name: "Another name" });
  await expect(app.dialog).toContainText(
    "Ferry log.pdf was added before, as “Ferry log”.",
  );
});

test("a refused document leaves nothing, and an upload goes on behind its dialog until it is cancelled", async ({
  app,
  page,
  scribe,
}) => {
  const notes = { name: "notes.pdf", buffer: Buffer.from("only notes") };
  await app.add();
  await app.pick([notes]);
  await app.submit("Upload");
  await expect(app.dialog).toContainText(
    "notes.pdf was not added. The file is not a PDF, a ZIP archive or an image.",
  );
  expect(await scribe.items()).toEqual([]);

  await app.add();
  await app.stallUploads(0);
  await app.pick([notes]);
  await app.submit("Upload");
  await expect(app.dialog.getByRole("status")).toHaveText("Uploading");
  await expectAccessible(page);
  await app.complete("Continue in the background");
  await app.button("Show").click();
  await Promise.all([
    page.waitForEvent("requestfailed"),
    app.complete("Cancel upload"),
  ]);
  await expect(app.button("Show")).toBeHidden();
  expect(await scribe.items()).toEqual([]);
});

test("after a reload a document goes on from the part where it broke", async ({
  app,
  page,
  browser,
}, { outputDir: cwd }) => {
  mkdirSync(cwd, { recursive: true });
  writeFileSync(
    join(cwd, "thin.pdf"),
    (await printedPdf(browser, "", [LETTER[0]])).buffer,
  );
  writeFileSync(join(cwd, "filler"), randomBytes(9 * 2 ** 20));
  execFileSync(
    "qpdf",
    ["thin.pdf", "--add-attachment", "filler", "--", "thick.pdf"],
    { cwd },
  );
  const book = {
    name: "Thick.pdf",
    buffer: readFileSync(join(cwd, "thick.pdf")),
  };
  await app.add();
  const flow = await app.stallUploads(1);
  await app.pick([book]);
  await Promise.all([
    page.waitForResponse("**/UploadItemImage"),
    app.submit("Upload"),
  ]);
  await page.reload();
  await flow();

  await app.button("Resume").click();
  await expect(app.dialog.getByRole("status")).toHaveText("Partly uploaded");
  const sent = app.watchUploads();
  await app.pick([book]);
  await expect(app.tiles).toHaveText(["Page 1"]);
  expect(sent).toHaveLength(1);
});

test("an item follows the splitting of its document, whose text can be left to a model", async ({
  app,
  scribe,
  page,
  browser,
}) => {
  // A real document passes through these states too quickly to be seen.
  let state: object = { pagesDone: 1 };
  await page.route("**/GetDocument", (route) =>
    // The upload asks by digest whether the document is there already.
    !fromBinary(GetDocumentRequestSchema, route.request().postDataBuffer()!)
      .itemId
      ? route.continue()
      : route.fulfill({
          contentType: "application/proto",
          body: Buffer.from(
            toBinary(
              GetDocumentResponseSchema,
              create(GetDocumentResponseSchema, { pages: 3, ...state }),
            ),
          ),
        }),
  );
  await app.add();
  await app.pick([await printedPdf(browser, "log.pdf", [LETTER[0]])]);
  await app.dialog.getByLabel("own text").uncheck();
  await app.submit("Upload");
  await expect
    .poll(
      async () =>
        (await scribe.call("ItemService/ListItems")).items?.[0]?.previewImage
          ?.jobId,
    )
    .toBeDefined();
  await expect(
    page.getByText("Splitting the document: 1 of 3 pages"),
  ).toBeVisible();
  await expectAccessible(page);

  state = { pagesDone: 2, errorMessage: "the quota is full" };
  await expect(
    page.getByText("Splitting has paused after 2 of 3 pages"),
  ).toContainText("The quota is full.");
  state = {
    pagesDone: 3,
    pagesFailed: 1,
    warnings: ["page 3: <b>damaged</b>"],
  };
  await page.getByText("1 page of the document could not be read").click();
  await expect(page.getByRole("list", { name: "Warnings" })).toHaveText(
    "page 3: <b>damaged</b>",
  );
  await expect(page.getByText("Splitting")).toBeHidden();
});
