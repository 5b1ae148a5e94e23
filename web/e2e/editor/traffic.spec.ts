/** What the editor asks of the server follows the change, and neither the page nor the item. */
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import type { Page } from "@playwright/test";
import {
  GetPageChangesResponseSchema,
  SavePageChangesResponseSchema,
} from "../../src/gen/scribe/v1/annotation_pb";
import { expect, LETTER, numberedPages, typedPage } from "../support";
import { test } from "./editor";

interface Call {
  method: string;
  sent: number;
  /** Before any compression. */
  answered: Promise<number>;
}

function callsOf(page: Page): Call[] {
  const calls: Call[] = [];
  page.on("request", (request) => {
    const method = /\/scribe\.v1\.\w+\/(\w+)$/.exec(request.url())?.[1];
    if (method)
      calls.push({
        method,
        sent: request.postDataBuffer()?.length ?? 0,
        answered: request
          .response()
          .then(async (response) => (await response!.body()).length)
          .catch(() => NaN),
      });
  });
  return calls;
}

test("a correction and a colleague's travel without the page", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await scribe.rewrite(letter, (json) => {
    const stored = JSON.parse(json);
    const line = stored.items.findLast(
      (item: { textGranularity: string }) => item.textGranularity === "line",
    );
    const more = Array.from({ length: 300 }, (_, at) => ({
      ...line,
      id: undefined,
      body: [{ type: "TextualBody", value: `Further line ${at}` }],
    }));
    return JSON.stringify({ ...stored, items: [...stored.items, ...more] });
  });
  await editor.open(letter);
  const calls = callsOf(page);
  await editor.line(1).fill(LETTER[0].replace("ferry", "wherry"));
  await editor.save();
  const saves = calls.filter(({ method }) => method.startsWith("Save"));
  expect(saves).toHaveLength(1);
  expect(saves[0].sent).toBeLessThan(1500);
  expect(await scribe.texts(letter, "word")).toContain("wherry");

  await scribe.rewrite(letter, (json) => json.replace(LETTER[1], "meanwhile"));
  await expect(editor.line(2)).toHaveValue("meanwhile");
  const methods = calls.map(({ method }) => method);
  expect(methods).toContain("GetPageChanges");
  expect(methods).not.toContain("GetAnnotationPage");
  for (const { method, answered } of calls)
    expect(await answered, method).toBeLessThan(4000);
});

test("changes that do not add up, or that the server cannot give, are replaced by the whole page", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  for (const [method, schema] of [
    ["SavePageChanges", SavePageChangesResponseSchema],
    ["GetPageChanges", GetPageChangesResponseSchema],
  ] as const)
    await page.route(`**/${method}`, async (route) => {
      const answer = fromBinary(schema, await (await route.fetch()).body());
      await route.fulfill({
        contentType: "application/proto",
        body: Buffer.from(toBinary(schema, { ...answer, changes: undefined })),
      });
    });
  await editor.append(1, " sharp");
  await editor.save();
  await scribe.rewrite(letter, (json) => json.replace(LETTER[1], "meanwhile"));
  await expect(editor.line(2)).toHaveValue("meanwhile");

  await page.route("**/GetPageChanges", (route) =>
    route.fulfill({ status: 404, json: { code: "not_found" } }),
  );
  await scribe.rewrite(letter, (json) => json.replace(LETTER[2], "later"));
  const all = [`${LETTER[0]} sharp`, "meanwhile", "later", LETTER[3]];
  await editor.expectLines(all);
  await expect(editor.status).toHaveText("Saved");
  expect(await scribe.texts(letter)).toEqual(all);
});

test("a page is opened, turned and found by its number without its item", async ({
  editor,
  page,
  scribe,
  browser,
}) => {
  const { ocr } = await typedPage(browser);
  const names = Array.from({ length: 8 }, (_, at) => `leaf-${at + 1}.png`);
  const files = await numberedPages(browser, ...names);
  const pages = await scribe.upload(
    "Book",
    ...files.map((file) => ({ ...file, ocr })),
  );
  const calls = callsOf(page);
  const [number, title] = [
    page.getByLabel("Page number"),
    page.getByRole("heading", { level: 1 }),
  ];
  await editor.open(pages[2]);
  await expect(page.getByRole("navigation")).toContainText("of 8");
  await editor.press("PageDown");
  await expect(title).toContainText("leaf-4.png");
  await number.fill("9");
  await number.press("Enter");
  await expect(page.getByText("This item has no page “9”.")).toBeVisible();
  await number.fill("8");
  await number.press("Enter");
  await expect(title).toContainText("leaf-8.png");
  await expect(editor.button("Next page")).toBeDisabled();
  await scribe.mark(pages[7], "IN_PROGRESS", "Look again");
  await expect(page.getByText("Returned: Look again")).toBeVisible();
  await scribe.call("ProjectService/MovePage", {
    itemImageId: pages[7].itemImageId,
    beforeImageId: pages[1].itemImageId,
  });
  await expect(number).toHaveValue("2");
  await editor.button("Next page").click();
  await expect(title).toContainText("leaf-2.png");

  const methods = calls.map(({ method }) => method);
  expect(methods).toContain("GetItemImage");
  for (const method of ["GetItem", "GetEditorManifest", "GetLearning"])
    expect(methods).not.toContain(method);
});
