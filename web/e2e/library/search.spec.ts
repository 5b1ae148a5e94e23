import { randomUUID } from "node:crypto";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import type { Browser } from "@playwright/test";
import {
  SearchRequestSchema,
  SearchResponseSchema,
} from "../../src/gen/scribe/v1/item_pb";
import { EditorPage } from "../editor/editor";
import {
  boxOf,
  expect,
  expectAccessible,
  LETTER,
  printedPage,
  type Scribe,
  SIZE,
} from "../support";
import { test } from "./app";

/** An item of one page that says `lines`, without a model. */
async function imported(
  scribe: Scribe,
  browser: Browser,
  lines: string[],
): Promise<{ itemId: string }> {
  const escaped = lines.map((text) =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
  );
  const spans = escaped.map(
    (text, at) =>
      `<span class="ocr_line" title="bbox 100 ${at * 10} 900 ${at * 10 + 9}">${text}</span>`,
  );
  const hocr = `<html><body><div class="ocr_page" title="bbox 0 0 ${SIZE.width} ${SIZE.height}">${spans.join("")}</div></body></html>`;
  const imageData = (await printedPage(browser)).buffer.toString("base64");
  return scribe.call("ImageProcessingService/ProcessHOCR", {
    hocr,
    imageData,
    filename: "page.png",
    idempotencyKey: randomUUID(),
  });
}

test("words, phrases, prefixes and misreadings are found, in the workspace or in one item", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const [letter] = await scribe.transcribe(
    "Letter",
    await printedPage(browser),
  );
  await imported(scribe, browser, ["A second ferry"]);
  const [box, marks, status] = [
    page.getByRole("searchbox"),
    page.locator("mark"),
    page.getByRole("main").getByRole("status"),
  ];
  const search = async (text: string) => {
    await box.fill(text);
    await box.press("Enter");
  };
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto("/");
  await page.getByRole("link", { name: "Search" }).click();
  await expect(box).toBeFocused();
  await search(`"seven with" hill*`);
  await expect(marks).toHaveText(["seven", "with", "hills"]);
  await expect(
    page.getByRole("heading", { level: 2 }).getByRole("link"),
  ).toHaveText(["Letter", "letter.png"]);
  await expectAccessible(page);

  const crop = page
    .getByRole("link", { name: LETTER[2] })
    .locator(".line-crop");
  await expect(crop).not.toHaveJSProperty("naturalWidth", 0);
  const { x, y, w, h } = boxOf((await scribe.annotations(letter))[2]);
  const margin = Math.round(h / 5);
  const cut = [x - margin, y - margin, w + 2 * margin, h + 2 * margin];
  await expect(crop).toHaveAttribute("src", new RegExp(`/${cut}\\.jpg`));
  const proportions = await crop.evaluate(
    (image: HTMLImageElement) => image.naturalWidth / image.naturalHeight,
  );
  expect(proportions / (cut[2] / cut[3])).toBeCloseTo(1, 1);
  expect(requested.filter((url) => url.includes("display.jpg"))).toEqual([]);

  await search("harbonr");
  await expect(status).toHaveText("No page matches harbonr");
  await page.getByLabel("Allow for OCR errors").click();
  await expect(marks).toHaveText(["harbour"]);
  await search("h*");
  await expect(page.getByRole("alert")).toContainText(
    "A prefix needs at least two letters",
  );
  await page.goBack();
  await expect(box).toHaveValue("harbonr");

  await page.getByRole("link", { name: "Letter", exact: true }).click();
  await expect(app.tiles).toHaveText(["letter.png"]);
  await page.getByRole("link", { name: "Search this item" }).click();
  await search("ferry");
  await expect(status).toHaveText("Found on 1 page");
  await page.getByRole("link", { name: "Search all items" }).click();
  await expect(status).toHaveText("Found on 2 pages");
});

test("a hit shows markup as text, and opens the editor with the caret in its line", async ({
  page,
  scribe,
  browser,
}) => {
  const markup = `<b>needle</b> &amp; <img src=x>`;
  const { itemId } = await imported(
    scribe,
    browser,
    Array.from({ length: 70 }, (_, at) => (at === 59 ? markup : `Hay ${at}`)),
  );
  await scribe.call("ItemService/RenameItem", { itemId, name: "<i>Stack</i>" });
  await page.goto("/search?q=hay");
  await expect(page.getByText("and 64 more lines on this page")).toBeVisible();
  await page.goto("/search?q=needle");
  await expect(page.getByRole("link", { name: "<i>Stack</i>" })).toBeVisible();
  await page.getByRole("link", { name: markup }).click();
  const editor = new EditorPage(page);
  await expect(editor.line(60)).toBeFocused();
  await expect(editor.line(60)).toHaveValue(markup);
  await expect(editor.line(60)).toBeInViewport();

  await page.goto(page.url().replace(/line=\w+/, "line=gone"));
  await expect(editor.line(1)).toBeFocused();
});

test("an empty answer with a token is followed, and further pages are shown on request", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  for (const text of ["tide one", "tide two", "tide three"])
    await imported(scribe, browser, [text]);
  // The real answers, a page at a time, with the first one emptied as if its page had not matched after all.
  await page.route("**/scribe.v1.ItemService/Search", async (route) => {
    const request = fromBinary(
      SearchRequestSchema,
      route.request().postDataBuffer()!,
    );
    const response = await route.fetch({
      postData: Buffer.from(
        toBinary(SearchRequestSchema, { ...request, pageSize: 1 }),
      ),
    });
    const answer = fromBinary(SearchResponseSchema, await response.body());
    await route.fulfill({
      contentType: "application/proto",
      body: Buffer.from(
        toBinary(
          SearchResponseSchema,
          request.pageToken ? answer : { ...answer, hits: [] },
        ),
      ),
    });
  });
  await page.goto("/search?q=tide");
  await expect(page.locator(".found-line")).toHaveText(["tide two"]);
  await app.button("Show more").click();
  await expect(page.locator(".found-line")).toHaveText([
    "tide two",
    "tide three",
  ]);
  await expect(app.button("Show more")).toBeHidden();
});
