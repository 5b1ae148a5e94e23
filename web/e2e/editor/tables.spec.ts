import { readFile } from "node:fs/promises";
import type { Browser } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { App } from "../library/app";
import {
  expect,
  expectAccessible,
  expectToFit,
  SIZE,
  typedPage,
  type Upload,
} from "../support";
import { test } from "./editor";

/** A number, a name on one line or on two, and a parish. */
type Entry = [string, string[], string];

const REGISTER: Entry[][] = [
  [
    ["11", ["Alma Reed", "baker of bread"], "Stow"],
    ["12", ["John Hale"], "Norton"],
    ["13", ["Mary Lane", "widow of Tom"], "Sutton"],
  ],
  [
    ["14", ["Peter Marsh"], "Stow"],
    ["15", ["Ann Brook", "maker of lace"], "Weston"],
    ["16", ["Hugh Stone"], "Norton"],
    ["17", ["Jane Moor"], "Stow"],
  ],
  [
    ["18", ["Rose Dale", "keeper of geese", "and her son"], "Sutton"],
    ["19", ["Adam Ford"], "Weston"],
  ],
];

/** Its columns are ruled and its rows are not. Each scan lies a little differently. */
async function registerPage(
  browser: Browser,
  entries: Entry[],
  number: number,
): Promise<Upload> {
  const page = await browser.newPage({ viewport: SIZE });
  const rows = entries.map(
    ([id, name, parish]) =>
      `<tr><td>${id}<td>${name.join("<br>")}<td>${parish}<td>`,
  );
  await page.setContent(`<style>
    body { margin: ${100 + 25 * number}px ${100 + [0, 60, -50][number]}px; background: white }
    table { width: 1000px; table-layout: fixed; border-collapse: collapse; font: 34px/56px 'DejaVu Serif', serif }
    td { padding: 14px 30px; border-inline: 1px solid #ccc; vertical-align: top }
  </style><table><col width=150><col width=450><col width=230>${rows.join("")}</table>`);
  const buffer = await page.screenshot();
  await page.close();
  return { name: `${number + 1}.png`, buffer };
}

test("a grid set on one page of a register gives a row for each entry on the next ones, and a cell that starts with = stays text", async ({
  editor,
  page,
  scribe,
  browser,
}) => {
  const scans = await Promise.all(
    REGISTER.map((entries, at) => registerPage(browser, entries, at)),
  );
  const pages = await scribe.transcribe("Register", ...scans);
  const app = new App(page);
  await editor.open(pages[0]);
  await editor.press("Escape", "t");
  await editor.drag([100, 90], [1100, 700]);
  for (const x of [250, 700, 930]) await editor.drag([x, 560], [x, 640]);
  await editor.click(170, 600);
  await app.choose("Table", "Begin a row at each line");
  await expectAccessible(page);
  await page.getByLabel("Name of column 1").click();
  await page.keyboard.type("No.\nName\nParish\nPaid\n");
  await expect(editor.cell(1, "No.")).toBeFocused();
  await editor.press("Tab", "Tab", "Tab");
  await page.keyboard.type("=1+1");
  await expect(editor.cell(1, "Paid")).toHaveValue("=1+1");

  await editor.button("Carry…").click();
  await editor.button("Carry to 2 pages").click();
  await expect(app.dialog).toContainText("The grid is on 2 of 2 pages.");
  await expectAccessible(page);
  await editor.button("Done").click();
  await editor.button("Next page").click();
  await expect(editor.cell(4, "Name")).toHaveValue("Jane Moor");

  await page.goto(`/items/${pages[0].itemId}`);
  async function exported(format: string): Promise<Buffer> {
    await app.choose("Actions for Register", "Export");
    const download = page.waitForEvent("download");
    await app.complete("Download", { Format: format });
    return readFile(await (await download).path());
  }
  const csv = String(await exported("Tables as CSV"));
  const entries = REGISTER.flatMap((own, at) =>
    own.map(([id, name, parish]) =>
      [
        `${at + 1}.png`,
        id,
        name.join(" "),
        parish,
        id === "11" ? "'=1+1" : "",
      ].join(),
    ),
  );
  expect(csv.trim().split("\n")).toEqual([
    "page,No.,Name,Parish,Paid",
    ...entries,
  ]);
  const sheet = Object.values(
    unzipSync(await exported("Tables as an Excel workbook")),
  )
    .map((file) => strFromU8(file))
    .join();
  expect(sheet).toContain(">=1+1</t>");
  expect(sheet).not.toContain("<f>");
});

test("rulings are drawn, moved and removed, cells span, and typing goes from cell to cell", async ({
  editor,
  page,
  scribe,
  browser,
}) => {
  const [sheet] = await scribe.upload(
    "Sheet",
    await typedPage(browser, ["One", "Two"]),
  );
  const stored = async () => {
    await editor.save();
    return (await scribe.annotations(sheet, "block")).find(
      ({ table }) => table,
    )!.table!;
  };
  const { keyboard } = page;
  await editor.open(sheet);
  await editor.press("Escape", "t");
  await editor.drag([80, 90], [1000, 400]);
  for (const x of [400, 700]) await editor.drag([x, 200], [x, 260]);
  for (const y of [175, 300]) await editor.drag([500, y], [600, y]);
  await editor.drag([700, 350], [800, 350]);
  expect((await stored()).columns[2]).toEqual([
    expect.closeTo(800, -1),
    expect.closeTo(90, -1),
    expect.closeTo(800, -1),
    expect.closeTo(400, -1),
  ]);

  // By keyboard alone: the ruling before the picked one goes and comes back, and two cells become one.
  await editor.press(",", "Delete");
  expect((await stored()).columns).toHaveLength(3);
  await editor.press("ControlOrMeta+z");
  await editor.click(200, 350);
  await editor.press("ArrowRight", "Shift+ArrowRight");
  await editor.button("Span the cells").click();
  expect((await stored()).spans).toEqual([
    { row: 2, column: 1, rows: 1, columns: 2 },
  ]);

  await editor.press("h");
  await editor.click(600, 130);
  await expect(editor.cell(1, "Column 2")).toBeFocused();
  // An input method begins in a cell that has no line yet.
  const input = await page.context().newCDPSession(page);
  for (const text of ["と", "とうきょう"])
    await input.send("Input.imeSetComposition", {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });
  await input.send("Input.insertText", { text: "東京" });
  await editor.press("Tab", "Tab");
  await keyboard.type("2");
  await editor.press("Home", "Backspace", "ArrowDown", "Enter");
  await keyboard.type("wide");
  await editor.save();
  expect(await scribe.texts(sheet)).toEqual(["One", "東京", "2", "wide"]);

  // A colleague's ruling moves the line to another row, and the caret stays in it.
  await scribe.rewrite(sheet, (json) => {
    const all = JSON.parse(json);
    const { table } = all.items.find((item: { table?: object }) => item.table);
    table.rows.splice(1, 1);
    table.spans[0].row--;
    return JSON.stringify(all);
  });
  await expect(editor.cell(2, "Column 2")).toBeFocused();
  await keyboard.type("r");
  await expect(editor.cell(2, "Column 2")).toHaveValue("wider");

  await page.setViewportSize({ width: 360, height: 740 });
  await editor.button("Rulings").click();
  await expectToFit(page);
  await expectAccessible(page);
});
