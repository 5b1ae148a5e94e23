/** Learning a hand, on a server of its own that has PP-OCR's weights. The hand is print with every "e" typed as "ę". */
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { EditorPage } from "../editor/editor";
import { expect, expectAccessible, expectToFit, printedPage } from "../support";
import { startServer } from "../support/server";
import { test as base } from "./app";

const WEIGHTS = process.env.SCRIBE_TEST_MODELS ?? "";
const GOODS = ["tea", "beer", "rope", "peas", "reed", "eels", "hemp", "wine"];

const test = base.extend({
  server: [
    async ({}, use) => {
      const server = await startServer({
        SCRIBE_MODELS__DIR: WEIGHTS || "none",
      });
      await use(server);
      await server.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
});

test("corrected pages teach a hand, which improves the untouched page and leaves theirs alone", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  if (!existsSync(join(WEIGHTS, "ppocr")) && process.env.CI !== "true") {
    if (process.env.SCRIBE_TEST_SKIPS)
      appendFileSync(
        process.env.SCRIBE_TEST_SKIPS,
        "learning in the browser: no weights for print\n",
      );
    test.skip();
  }
  test.setTimeout(600_000);
  const printed = ["we", "he", "red", "ten", "the", "new"].map((word) =>
    GOODS.map((goods) => `${word} ${goods}`),
  );
  const typed = printed.map((lines) =>
    lines.map((line) => line.replaceAll("e", "ę")),
  );
  const files = [];
  for (const [at, lines] of printed.entries())
    files.push(await printedPage(browser, lines, `${at + 1}.png`));
  const pages = await scribe.transcribe("Ledger", ...files);
  const [first, untouched] = [pages[0], pages[5]];

  await test.step("five pages are corrected and approved, and the editor suggests learning", async () => {
    const editor = await new EditorPage(page).open(first);
    await expect(editor.line(1)).toBeVisible();
    await expect(app.button("Learn this hand")).toBeHidden();
    for (const [at, line] of typed[0].entries())
      await editor.line(at + 1).fill(line);
    await editor.save();
    for (const corrected of pages.slice(1, 5))
      await scribe.rewrite(corrected, (json) =>
        json.replace(/"value":"([^"]*)"/g, (whole, text) =>
          /^https?:|^xywh|^</.test(text)
            ? whole
            : `"value":"${text.replaceAll("e", "ę")}"`,
        ),
      );
    for (const corrected of pages.slice(1, 5))
      await scribe.mark(corrected, "APPROVED");
    await page.getByTitle("State of the page").click();
    await page.getByRole("menuitem", { name: "Approve" }).click();
    await expect(app.button("Learn this hand")).toBeVisible();
    await editor.press("PageDown");
    await expect(page.getByLabel("Page number")).toHaveValue("2");
    await expect(app.button("Learn this hand")).toBeVisible();
  });

  await test.step("learning shows its progress, and then the errors before and after", async () => {
    await page.goto(`/items/${first.itemId}`);
    await app.button("Learn this hand").click();
    await expect(app.dialog).toContainText("5 such pages here, with 40 lines");
    await app.button("Learn").click();
    await expect(app.dialog.getByRole("progressbar")).toBeVisible();
    await expect(app.dialog).toContainText(
      "Ledger, version 1 now reads new pages here",
      { timeout: 480_000 },
    );
    await expect(
      app.dialog.getByRole("list", { name: "Example lines" }),
    ).toContainText("ę");
    await expectAccessible(page);
    await page.setViewportSize({ width: 390, height: 800 });
    await expectToFit(page);
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  await test.step("only the untouched page is read again", async () => {
    expect((await scribe.texts(untouched)).join()).not.toContain("ę");
    await app.button("Read the untouched pages again…").click();
    await expect(app.dialog).toContainText(
      "1 page to read again, and 5 edited pages left alone",
    );
    await app.submit("Reprocess");
    const rightLines = async () =>
      (await scribe.texts(untouched)).filter((line) => typed[5].includes(line))
        .length;
    await expect
      .poll(rightLines, { timeout: 90_000 })
      .toBeGreaterThanOrEqual(6);
    expect(await scribe.texts(first)).toEqual(typed[0]);
  });

  await test.step("the hand is downloaded, uploaded and deleted", async () => {
    await page.goto("/settings/hands");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      app.button("Download Ledger, version 1").click(),
    ]);
    await app.button("Upload a hand").click();
    await app.dialog
      .getByLabel("File")
      .first()
      .setInputFiles(await download.path());
    await app.complete("Upload", { Name: "Copy" });
    await app.button("Delete Ledger, version 1").click();
    await app.complete("Delete");
    await expect(page.getByRole("row")).toHaveText([/Hand/, /Copy.*Uploaded/]);
  });
});
