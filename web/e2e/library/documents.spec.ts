import { execFileSync } from "node:child_process";
import { create, toBinary } from "@bufbuild/protobuf";
import { GetDocumentResponseSchema } from "../../src/gen/scribe/v1/item_pb";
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
  await expect(
    app.dialog.getByRole("radio", { name: "Document" }),
  ).toBeChecked();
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

  const link = page.url();
  await app.add("Document");
  await app.pick([book], "Choose a file");
  await app.submit("Upload");
  await expect(page).toHaveURL(link);
});

test("a document's upload shows a refusal, goes on behind its dialog, and can be cancelled", async ({
  app,
  page,
  scribe,
}) => {
  await app.add("Document");
  await app.pick(
    [{ name: "notes.pdf", buffer: Buffer.from("only notes") }],
    "Choose a file",
  );
  await app.submit("Upload");
  await expect(app.dialog.getByRole("alert")).toHaveText(
    "The file is not a PDF, a ZIP archive or an image.",
  );

  await page.route("**/v1/documents/**", () => undefined);
  await Promise.all([
    page.waitForRequest("**/v1/documents/**"),
    app.submit("Try again"),
  ]);
  await expect(app.dialog.getByRole("status")).toHaveText("Uploading");
  await expectAccessible(page);
  await app.complete("Continue in the background");
  await app.button("Show").click();
  await Promise.all([
    page.waitForEvent("requestfailed", (request) => request.method() === "PUT"),
    app.complete("Cancel upload"),
  ]);
  await expect(app.button("Show")).toBeHidden();
  expect(await scribe.items()).toEqual([]);
});

test("an item follows the splitting of its document, whose text can be left to a model", async ({
  app,
  page,
  browser,
}) => {
  // A real document passes through these states too quickly to be seen.
  let state: object = { pagesDone: 1 };
  await page.route("**/GetDocument", (route) =>
    route.fulfill({
      contentType: "application/proto",
      body: Buffer.from(
        toBinary(
          GetDocumentResponseSchema,
          create(GetDocumentResponseSchema, { pages: 3, ...state }),
        ),
      ),
    }),
  );
  await app.add("Document");
  await app.pick(
    [await printedPdf(browser, "log.pdf", [LETTER[0]])],
    "Choose a file",
  );
  await app.dialog.getByLabel("own text").uncheck();
  const [request] = await Promise.all([
    page.waitForRequest("**/v1/documents/**"),
    app.submit("Upload"),
  ]);
  expect(new URL(request.url()).searchParams.get("ignore_existing_ocr")).toBe(
    "true",
  );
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
