import { EditorPage } from "../editor/editor";
import {
  asTiff,
  expect,
  expectAccessible,
  LETTER,
  printedPage,
  SIZE,
} from "../support";
import { test } from "./app";

const hocr = (text: string) =>
  `<html><body><div class="ocr_page" title="bbox 0 0 1200 800"><span class="ocr_line" title="bbox 100 100 900 160">${text}</span></div></body></html>`;

test("an image URL opens in the editor, and importing it again says so", async ({
  app,
  page,
  scribe,
  browser,
  elsewhere,
}) => {
  const url = elsewhere.serve(
    "/letter.png",
    "image/png",
    (await printedPage(browser)).buffer,
  );
  await page.goto("/?collection=Papers");
  await app.button("Add an item").click();
  await app.dialog.getByRole("radio", { name: "Image URL" }).check();
  await app.submit("Import", { "Image URL": url, Context: "tesseract" });
  await new EditorPage(page).expectLines(LETTER);

  await app.add("Image URL");
  await app.submit("Import", { "Image URL": ` ${url} ` });
  await expect(
    page.getByRole("list", { name: "Earlier imports" }),
  ).toContainText("letter.png in Papers");
  expect(await scribe.items()).toHaveLength(1);
  await app.submit("Import a second copy");
  await new EditorPage(page).expectLines(LETTER);
  expect(await scribe.items()).toHaveLength(2);
  await expect(page.locator(".scan")).toHaveAttribute("data-status", "shown");
});

test("a manifest with a lost leaf is refused, then imported with a warning, with its OCR or without", async ({
  app,
  page,
  browser,
  elsewhere,
}) => {
  const [id, leaf] = [`${elsewhere.origin}/book`, `${elsewhere.origin}/book/1`];
  // An image service whose one tile is the whole page.
  const service = {
    id: `${elsewhere.origin}/images/1`,
    type: "ImageService3",
    profile: "level0",
  };
  const info = {
    "@context": "http://iiif.io/api/image/3/context.json",
    protocol: "http://iiif.io/api/image",
    ...service,
    ...SIZE,
    tiles: [{ width: 2048, scaleFactors: [1] }],
  };
  elsewhere.serve(
    "/images/1/info.json",
    "application/json",
    JSON.stringify(info),
  );
  elsewhere.serve(
    "/images/1/full/",
    "image/png",
    (await printedPage(browser)).buffer,
  );
  const body = {
    id: `${service.id}/full/max/0/default.jpg`,
    type: "Image",
    format: "image/jpeg",
    service: [service],
    ...SIZE,
  };
  const items = [
    {
      id: leaf,
      type: "Canvas",
      label: { en: ["Folio 1"] },
      ...SIZE,
      seeAlso: [
        {
          id: elsewhere.serve(
            "/book/1.hocr",
            "text/vnd.hocr+html",
            hocr("Their own text"),
          ),
          type: "Dataset",
          format: "text/vnd.hocr+html",
        },
      ],
      items: [
        {
          id: `${leaf}/page`,
          type: "AnnotationPage",
          items: [
            {
              id: `${leaf}/image`,
              type: "Annotation",
              motivation: "painting",
              target: leaf,
              body,
            },
          ],
        },
      ],
    },
    {
      id: `${id}/2`,
      type: "Canvas",
      label: { en: ["Lost leaf"] },
      ...SIZE,
      items: [],
    },
  ];
  elsewhere.serve(
    "/book",
    "application/json",
    JSON.stringify({
      "@context": "http://iiif.io/api/presentation/3/context.json",
      id,
      type: "Manifest",
      label: { en: ["A book"] },
      items,
    }),
  );

  for (const [ignoreOcr, lines] of [
    [false, ["Their own text"]],
    [true, LETTER],
  ] as const) {
    await app.add("IIIF manifest");
    await page.getByLabel("Ignore existing OCR").setChecked(ignoreOcr);
    await page.getByLabel("Skip unusable pages").setChecked(ignoreOcr);
    await app.submit("Import", { "Manifest URL": id });
    if (ignoreOcr) await app.submit("Import a second copy");
    else {
      await expect(app.dialog.getByRole("alert")).toContainText(
        "tick “Skip unusable pages”",
      );
      await expectAccessible(page);
      await page.getByLabel("Skip unusable pages").check();
      await app.submit("Import");
    }
    await expect(page.getByRole("list", { name: "Warnings" })).toContainText(
      /page 2/i,
    );
    await app.dialog.getByRole("link", { name: "Open" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("A book");
    await expect(app.tiles).toHaveText(["Folio 1"]);
    await Promise.all([
      page.waitForResponse(`${service.id}/info.json`),
      app.tiles.click(),
    ]);
    await new EditorPage(page).expectLines([...lines]);
    await expect(page.locator(".scan")).toHaveAttribute("data-status", "shown");
  }
});

test("an OCR file with its image opens with that text, whatever its encoding", async ({
  app,
  page,
  browser,
}) => {
  await app.add("Existing OCR");
  const buffer = Buffer.from(
    `<?xml version="1.0" encoding="ISO-8859-1"?>${hocr("Un été à Paris")}`,
    "latin1",
  );
  await page
    .getByLabel("OCR file")
    .setInputFiles({ name: "letter.hocr", mimeType: "text/html", buffer });
  await app.submit("Import");
  await expect(app.dialog.getByRole("alert")).toHaveText(
    "Give the image either as a file or as a URL.",
  );
  await expectAccessible(page);
  await page
    .getByLabel("Image file")
    .setInputFiles({ ...(await printedPage(browser)), mimeType: "image/png" });
  await app.submit("Import");
  await new EditorPage(page).expectLines(["Un été à Paris"]);
});

test("an imported TIFF is shown, and a PDF says which scan it could not fetch", async ({
  app,
  page,
  browser,
  elsewhere,
}) => {
  const tiff = asTiff(await printedPage(browser)).buffer;
  const images = [
    elsewhere.serve("/masters/1.tif", "image/tiff", tiff),
    `${elsewhere.origin}/masters/lost.tif`,
  ];
  const items = images.map((url) => {
    const id = `${url}/canvas`;
    const body = { id: url, type: "Image", format: "image/tiff" };
    const painting = {
      id: `${id}/image`,
      type: "Annotation",
      motivation: "painting",
      target: id,
      body,
    };
    return {
      id,
      type: "Canvas",
      ...SIZE,
      items: [{ id: `${id}/page`, type: "AnnotationPage", items: [painting] }],
    };
  });
  const manifest = {
    "@context": "http://iiif.io/api/presentation/3/context.json",
    id: `${elsewhere.origin}/masters`,
    type: "Manifest",
    label: { en: ["Masters"] },
    items,
  };
  await app.add("IIIF manifest");
  await app.submit("Import", {
    "Manifest URL": elsewhere.serve(
      "/masters",
      "application/json",
      JSON.stringify(manifest),
    ),
  });
  await expect(page.locator(".thumbnail img").first()).toHaveJSProperty(
    "naturalWidth",
    400,
  );

  await app.button("Export").click();
  await Promise.all([
    page.waitForEvent("download"),
    app.submit("Download", { Format: "Searchable PDF" }),
  ]);
  await expect(app.dialog).toContainText("did not give that of page 2");
  await app.complete("Done");

  await app.tiles.first().click();
  await new EditorPage(page).expectLines(LETTER);
  await expect(page.locator(".scan")).toHaveAttribute("data-status", "shown");
});
