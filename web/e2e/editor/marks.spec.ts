import { readFile } from "node:fs/promises";
import { expect, expectAccessible, LETTER, typedPage } from "../support";
import { test } from "./editor";

test("marks are a key away, ask for their values, follow the text, and can be changed and removed", async ({
  editor,
  page,
  scribe,
  browser,
}) => {
  const [letter] = await scribe.upload("Letter", await typedPage(browser));
  const marksOf = async (line: number) => {
    await editor.save();
    return (await scribe.annotations(letter))[line - 1].marks;
  };
  const { keyboard } = page;
  await editor.open(letter);
  await editor.line(1).fill("Paid ten");
  await editor.press("Alt+d");
  await expect(page.locator(".transcript [aria-live]")).toHaveText(
    /Marked deleted “.ten.”/,
  );
  await keyboard.type(" two to Wm");
  await editor.press("Alt+b");
  await page.getByLabel("Expansion").fill("Walter");
  await expectAccessible(page);
  await editor.press("Enter");
  await expect(editor.line(1)).toBeFocused();
  await keyboard.type(" Reed");
  await editor.press(
    ...Array<string>(7).fill("Shift+ArrowLeft"),
    "Alt+p",
    "Home",
  );
  await keyboard.type("𐐷 ");
  const deleted = { type: "deleted", start: 7, end: 10 };
  const person = { type: "person", start: 18, end: 25 };
  const abbreviation = { type: "abbreviation", start: 18, end: 20 };
  expect(await marksOf(1)).toEqual([
    deleted,
    person,
    { ...abbreviation, value: "Walter" },
  ]);
  await expect(page.locator("[data-mark=deleted]")).toHaveCSS(
    "text-decoration-line",
    "line-through",
  );
  await expect(editor.line(1)).toHaveAccessibleDescription(
    /deleted “.ten.”; person “.Wm Reed.”; abbreviation/,
  );
  await expectAccessible(page);

  await editor.press("End", ...Array<string>(5).fill("ArrowLeft"), "Alt+m");
  await keyboard.type("William\n");
  await editor.press("ControlOrMeta+Enter");
  expect(await marksOf(2)).toEqual([
    { type: "person", start: 0, end: 4, continues: true },
  ]);
  await editor.press("Backspace");
  expect(await marksOf(1)).toEqual([
    deleted,
    person,
    { ...abbreviation, value: "William" },
  ]);
  await editor.press("End", "Alt+p");
  await page.getByRole("button", { name: /^abbreviation/ }).click();
  await editor.button("Remove the mark").click();
  await editor.press("ControlOrMeta+z");
  expect(await marksOf(1)).toEqual([
    deleted,
    { ...abbreviation, value: "William" },
  ]);

  // Right to left, from the menu, and then typed over through an input method.
  await editor.line(2).fill("שלום עולם");
  await editor.button("Mark").click();
  await page.getByRole("menuitem", { name: "Own tag" }).click();
  await keyboard.type("greeting\n");
  await editor.press("ControlOrMeta+Shift+ArrowRight");
  const input = await page.context().newCDPSession(page);
  for (const text of ["せ", "せかい"])
    await input.send("Input.imeSetComposition", {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });
  await input.send("Input.insertText", { text: "世界" });
  await expect(editor.line(2)).toHaveValue("שלום 世界");
  expect(await marksOf(2)).toEqual([{ type: "greeting", start: 5, end: 7 }]);

  const download = page.waitForEvent("download");
  await editor.choose("Download the reading text");
  expect(await readFile(await (await download).path(), "utf8")).toContain(
    "Paid two to William Reed",
  );

  await editor.button("History").click();
  await expect(page.getByRole("dialog")).toContainText(/greeting “.世界.”/);
});

test("a type, a private note and a mark survive a reload without a network and a colleague's change", async ({
  editor,
  page,
  scribe,
  browser,
}) => {
  const [letter] = await scribe.upload("Letter", await typedPage(browser));
  await editor.open(letter);
  await page.route("**/SavePageChanges", (route) => route.abort());
  await editor.press("End", "Alt+u", "Alt+y");
  await page
    .getByRole("combobox", { name: "Type", exact: true })
    .selectOption("Heading line");
  await editor.button("Set the type").click();
  await editor.press("Alt+c");
  await expect(page.getByRole("dialog")).toContainText("never published");
  await page.keyboard.type("Seven or eleven?");
  await expectAccessible(page);
  await editor.press("Enter", "ControlOrMeta+s");
  await expect(editor.status).toContainText("Offline");

  await scribe.rewrite(letter, (json) =>
    json.replace(LETTER[0], `Dear Ann, ${LETTER[0]}`),
  );
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto("about:blank");
  await page.unroute("**/SavePageChanges");
  await editor.open(letter);
  await expect(
    page.getByRole("button", {
      name: "Private note by Administrator: Seven or eleven?",
    }),
  ).toBeVisible();
  await expect(editor.status).toHaveText("Saved");
  const text = `Dear Ann, ${LETTER[0]}`;
  expect((await scribe.annotations(letter))[0]).toMatchObject({
    body: [{ value: text }, { value: "HeadingLine" }],
    marks: [
      { type: "unclear", start: text.indexOf("seven"), end: text.length },
    ],
    privateNotes: [{ text: "Seven or eleven?", author: "Administrator" }],
  });
  await expectAccessible(page);
});
