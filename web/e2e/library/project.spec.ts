import { execFile } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import type { Page } from "@playwright/test";
import { unzipSync } from "fflate";
import { EditorPage } from "../editor/editor";
import { expect, expectAccessible, printedPage, upsideDown } from "../support";
import { BINARY } from "../support/server";
import { App, test } from "./app";

async function start(page: Page, button: string): Promise<EditorPage> {
  await page.goto("/?collection=Papers");
  await new App(page).button(button).click();
  await expect(page.locator(".scan")).toHaveAttribute("data-status", "shown");
  return new EditorPage(page);
}

test("a small project, from folders and a spreadsheet to an export of what changed", async ({
  page,
  app,
  scribe,
  colleague,
  browser,
}, info) => {
  test.slow();
  const printed = (text: string) => printedPage(browser, [text]);
  const scans = {
    "Papers/Box 1/Letter A/1.png": await printed("The ferry left the harbour"),
    "Papers/Box 1/Letter A/3.png": upsideDown(
      await printed("Rain came over the hills"),
    ),
    "Papers/Box 2/Letter B/1.png": await printed("The doctor wrote in private"),
  };
  const tile = (name: string) =>
    page
      .getByRole("list", { name: "Pages" })
      .getByRole("listitem")
      .filter({ hasText: name });
  const progress = page.getByRole("list", { name: "Progress" });

  await test.step("nested folders and a spreadsheet come in", async () => {
    for (const [name, { buffer }] of Object.entries(scans)) {
      await mkdir(dirname(info.outputPath(name)), { recursive: true });
      await writeFile(info.outputPath(name), buffer);
    }
    const { key } = await scribe.call("AuthService/CreateAPIKey", {
      name: "ingest",
      role: "write",
      scopes: ["*"],
    });
    const env = { ...process.env, SCRIBE_URL: scribe.url, SCRIBE_API_KEY: key };
    await promisify(execFile)(
      BINARY,
      ["ingest", info.outputPath("Papers"), "--context", "tesseract", "--wait"],
      { env },
    );

    await page.goto("/");
    await page.getByRole("link", { name: "Papers" }).click();
    await expect(
      page.getByRole("list", { name: "Collections" }).getByRole("link"),
    ).toHaveText(["Box 1", "Box 2"]);
    await app.choose("Actions for Papers", "Apply a spreadsheet");
    const buffer = Buffer.from(
      "Folder,Title,Creator\r\nBox 1/Letter A,=To Ada,Émile\r\nBox 2/Letter B,From the doctor,\r\n",
    );
    await app.dialog
      .getByLabel("CSV file")
      .setInputFiles({ name: "boxes.csv", mimeType: "text/csv", buffer });
    await app.submit("Preview");
    await expect(app.dialog).toContainText("It will change 2 items");
    await expect(app.dialog.getByRole("insertion")).toHaveText([
      "=To Ada",
      "Émile",
      "From the doctor",
    ]);
    await expect(app.dialog.getByRole("deletion")).toHaveText([
      "Letter A",
      "Letter B",
    ]);
    expect(await scribe.items()).toMatchObject([
      { name: "Letter B" },
      { name: "Letter A" },
    ]);
    await expectAccessible(page);
    await app.submit("Apply");
    await expect(app.dialog).toContainText("Changed 2 items");
    await app.complete("Done");
    await expect(app.tiles).toHaveText(["=To Ada", "From the doctor"]);
    await expectAccessible(page);
  });

  await test.step("an upside-down page is turned and read again, and a missed one inserted", async () => {
    await app.tiles.first().click();
    await expect(page.getByRole("definition")).toHaveText(["Émile"]);
    await app.choose("Actions for page 3.png", "Turn");
    await app.complete("Turn", { Turn: "Upside down" });
    await app.choose("Actions for page 3.png", "Insert a page before");
    await app.dialog.getByLabel("Image").setInputFiles({
      ...(await printed("with forty sheep on board")),
      name: "2.png",
      mimeType: "image/png",
    });
    await app.complete("Insert", { Context: "tesseract" });
    await expect(app.tiles).toHaveText(["1.png", "2.png", "3.png"]);
    for (const name of ["2.png", "3.png"])
      await expect(tile(name)).toContainText("Machine draft", {
        timeout: 60_000,
      });
    await expectAccessible(page);
  });

  const [ann, ben] = [
    (await colleague("transcriber")).page,
    (await colleague("transcriber")).page,
  ];
  await test.step("two transcribers are kept on different pages", async () => {
    const [anns, bens] = [
      await start(ann, "Start correcting"),
      await start(ben, "Start correcting"),
    ];
    await expect(anns.line(1)).toHaveValue("The ferry left the harbour");
    await expect(bens.line(1)).toHaveValue("with forty sheep on board");
    await anns.append(1, ",");
    await anns.button("Hand in").click();
    await expect(anns.line(1)).toHaveValue("Rain came over the hills");
    await bens.button("Hand in").click();
    await expect(bens.line(1)).toHaveValue("The doctor wrote in private");
    await expectAccessible(ben);
    for (const person of [ann, ben])
      await person.getByRole("link", { name: "Back to the item" }).click();
  });

  await test.step("one page is approved, one returned, and one withheld", async () => {
    const editor = await start(page, "Start reviewing");
    await expect(editor.line(1)).toHaveValue("The ferry left the harbour,");
    await editor.button("Approve").click();
    await expect(editor.line(1)).toHaveValue("with forty sheep on board");
    await app.choose("Needs review", "Return with a note");
    await app.dialog.getByLabel("Note").fill("A full stop is missing");
    await app.complete("Return");
    await ben.goto(page.url());
    await expect(
      ben.getByText("Returned: A full stop is missing"),
    ).toBeVisible();

    await page.goto("/?collection=Papers");
    await app.tiles.last().click();
    await app.tiles.first().click();
    await app.choose("Machine draft", "Approve");
    await app.choose("Approved", "Withhold");
    await app.dialog.getByLabel("Reason").fill("Medical details");
    await app.complete("Withhold");
    await expect(
      page.getByText(/Withheld by Administrator .*Medical details/),
    ).toBeVisible();
  });

  await test.step("the approved pages are published", async () => {
    await page.goto("/?collection=Papers");
    await expect(progress.getByRole("listitem")).toHaveText([
      "2 approved",
      "1 in progress",
      "1 machine draft",
      "1 withheld",
    ]);
    await app.choose("Actions for Papers", "Publish");
    await app.submit("Publish");
    await expect(app.dialog).toContainText(
      "Published 1 page. Left out 2 unapproved and 1 withheld.",
    );
    await app.complete("Done");
    let resource = {
      id: (
        await scribe.call("ProjectService/ListCollections", {
          parent: "Papers",
        })
      ).whole.iiifUrl,
      type: "Collection",
    };
    for (const type of ["Collection", "Manifest", "Canvas"]) {
      const { items } = await (await fetch(resource.id)).json();
      expect(items).toMatchObject([{ type }]);
      [resource] = items;
    }
  });

  await test.step("only what changed since is exported", async () => {
    const since = await page.evaluate(
      () => Date.now() - new Date().getTimezoneOffset() * 60_000,
    );
    const bens = new EditorPage(ben);
    await bens.append(1, ".");
    await bens.save();
    await app.choose("Actions for Papers", "Package for a repository");
    // Typing would have to spell the fraction of a second as the browser does.
    await app.dialog
      .getByLabel("Changed since")
      .evaluate((input, time) => void (input.valueAsNumber = time), since);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      app.submit("Download"),
    ]);
    const files = Object.entries(
      unzipSync(await readFile(await download.path())),
    ).map(([name, bytes]) => [name, Buffer.from(bytes).toString()]);
    expect(Object.fromEntries(files)).toEqual({
      "pages/Papers/Box 1/Letter A/2.txt": "with forty sheep on board.\n",
      "pages.csv": expect.stringContaining("'=To Ada"),
      "mets.xml": expect.stringContaining("Letter%20A/2.txt"),
    });
  });
});
