import {
  boxOf,
  expect,
  expectAccessible,
  LETTER,
  numberedPages,
} from "../support";
import { test } from "./editor";

test("a line that is retyped with pauses keeps its measured word boxes", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  const boxes = async () =>
    (await scribe.annotations(letter, "word")).map(boxOf);
  const measured = await boxes();
  await editor.open(letter);
  await editor.press("ControlOrMeta+a");
  for (const part of ["The f", "erry le", "ft the har", "bour at seven"]) {
    await page.keyboard.type(part);
    await editor.save();
  }
  expect(await boxes()).toEqual(measured);
});

test("an outline and a baseline are drawn and edited point by point", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  const stored = async () => {
    await editor.save();
    const target = JSON.stringify((await scribe.annotations(letter))[0].target);
    return [/polygon points=\\"([^\\]*)/, /baseline\\" points=\\"([^\\]*)/].map(
      (pattern) =>
        // To the nearest 10 px, as a mouse is no finer than the screen.
        pattern
          .exec(target)?.[1]
          .replace(/\d+/g, (number) =>
            String(10 * Math.round(Number(number) / 10)),
          ),
    );
  };
  await editor.open(letter);
  await editor.button("Edit outlines and baselines").click();
  await editor.button("Draw the outline").click();
  for (const [x, y] of [
    [80, 100],
    [900, 100],
    [900, 180],
    [500, 300],
    [80, 180],
  ])
    await editor.click(x, y);
  await editor.press("Enter");
  await editor.button("Draw the baseline").click();
  for (const [x, y] of [
    [140, 150],
    [800, 150],
  ])
    await editor.click(x, y);
  await editor.button("Done").click();
  await expectAccessible(page);

  await editor.drag([470, 150], [400, 170]);
  await editor.drag([900, 100], [1000, 80]);
  await editor.click(500, 300);
  await editor.press("Delete");
  expect(await stored()).toEqual([
    "80,100 1000,80 900,180 80,180",
    "140,150 400,170 800,150",
  ]);
  expect(boxOf((await scribe.annotations(letter))[0]).h).toBeLessThan(110);
  await editor.press(
    "ControlOrMeta+z",
    ".",
    ...Array<string>(5).fill("ArrowRight"),
  );
  expect((await stored())[0]).toMatch(/^100,100 1000,80 900,180 500,300/);
});

test("a direction is set for a line or an item, and leaves approved pages alone", async ({
  editor,
  page,
  scribe,
  browser,
}) => {
  const pages = await scribe.transcribe(
    "Three",
    ...(await numberedPages(browser, "1.png", "2.png", "3.png")),
  );
  await scribe.call("ProjectService/SetPageState", {
    itemImageId: pages[2].itemImageId,
    expectedRevision: (await scribe.page(pages[2])).revision,
    state: "PAGE_STATE_APPROVED",
  });
  async function setRightToLeft(scope: string) {
    await editor.button("Line").click();
    await page.getByRole("menuitem", { name: "Direction of writing" }).click();
    await page
      .getByRole("combobox", { name: "Direction" })
      .selectOption("Right to left");
    await page.getByLabel("Apply to").selectOption(scope);
    await editor.button("Set the direction").click();
  }
  await editor.open(pages[0]);
  await setRightToLeft("This line");
  await expect(editor.line(1)).toHaveCSS("direction", "rtl");
  await expect(editor.line(2)).toHaveCSS("direction", "ltr");
  await setRightToLeft("Every page of this item");
  await expect(page.getByText("except on 1 page")).toBeVisible();
  await editor.save();
  const directed = async (at: number) =>
    (await scribe.page(pages[at])).annotationPageJson.split(
      '"textDirection":"rtl"',
    ).length - 1;
  expect([await directed(0), await directed(1), await directed(2)]).toEqual([
    LETTER.length,
    LETTER.length,
    0,
  ]);
});
