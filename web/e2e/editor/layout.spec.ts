import type { Locator } from "@playwright/test";
import {
  asRotatedJpeg,
  asTiff,
  boxOf,
  expect,
  expectAccessible,
  LETTER,
  printedPage,
} from "../support";
import { test } from "./editor";

/** The share of dark pixels that a canvas shows inside a box of the window. */
function inkIn(
  canvas: Locator,
  box: { x: number; y: number; width: number; height: number },
): Promise<number> {
  return canvas.evaluate(
    (element: HTMLCanvasElement, { x, y, width, height }) => {
      const { left, top, width: shown } = element.getBoundingClientRect();
      const scale = element.width / shown;
      const { data } = element
        .getContext("2d")!
        .getImageData(
          (x - left) * scale,
          (y - top) * scale,
          width * scale,
          height * scale,
        );
      return (
        data.filter(
          (value, at) => at % 4 === 0 && value < 140 && data[at + 3] > 0,
        ).length /
        (data.length / 4)
      );
    },
    box,
  );
}

for (const [kind, convert] of [
  ["a TIFF", asTiff],
  ["a rotated JPEG", asRotatedJpeg],
] as const) {
  test(`${kind} shows with boxes on its words`, async ({
    editor,
    page,
    scribe,
    browser,
  }) => {
    const [uploaded] = await scribe.transcribe(
      kind,
      convert(await printedPage(browser)),
    );
    await editor.open(uploaded);
    await editor.expectLines(LETTER);
    const scan = page.locator(".scan canvas").first();
    const last = boxOf((await scribe.annotations(uploaded, "word")).at(-1)!);
    await editor.click(last.x + last.w / 2, last.y + last.h / 2);
    expect(
      await editor
        .line(4)
        .evaluate((input: HTMLTextAreaElement) =>
          input.value.slice(input.selectionStart, input.selectionEnd),
        ),
    ).toBe("closed");

    const box = (await page.locator(".overlay .caret-word").boundingBox())!;
    await expect.poll(() => inkIn(scan, box)).toBeGreaterThan(0.1);
    for (const beside of [
      { x: box.x + box.width + 2, width: 30 },
      { y: box.y + box.height + 2, height: 10 },
      { y: box.y - 12, height: 10 },
    ]) {
      expect(await inkIn(scan, { ...box, ...beside })).toBe(0);
    }
    await expect
      .poll(async () =>
        inkIn(
          page.locator(".line-image canvas"),
          (await page.locator(".line-image .caret-word").boundingBox())!,
        ),
      )
      .toBeGreaterThan(0.1);

    await editor.button("Rotate").click();
    const turned = async () =>
      (await page.locator(".overlay .caret-word").boundingBox())!;
    await expect
      .poll(async () => (await turned()).height > (await turned()).width)
      .toBe(true);
    await expect
      .poll(async () => inkIn(scan, await turned()))
      .toBeGreaterThan(0.1);
  });
}

test("lines are drawn, resized, moved, reordered and deleted, and all of it undoes", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  const original = (await scribe.annotations(letter)).map(boxOf);
  await editor.button("Draw a line").click();
  await editor.drag([100, 560], [600, 620]);
  await page.keyboard.type("A note");
  await editor.expectLines([...LETTER, "A note"]);

  await editor.press("Escape", "v");
  await editor.drag([600, 620], [700, 660]);
  await editor.drag([300, 600], [400, 600]);
  await expectAccessible(page);
  await editor.press("Alt+ArrowUp");
  await editor.click(300, original[0].y + 20);
  await editor.press("Delete");
  await editor.save();
  expect(await scribe.texts(letter)).toEqual([
    LETTER[1],
    LETTER[2],
    "A note",
    LETTER[3],
  ]);
  const drawn = boxOf((await scribe.annotations(letter))[2]);
  for (const [side, wanted] of Object.entries({
    x: 200,
    y: 560,
    w: 600,
    h: 100,
  }))
    expect(Math.abs(drawn[side as "x"] - wanted)).toBeLessThan(6);

  while (await editor.button("Undo").isEnabled())
    await editor.button("Undo").click();
  await editor.save();
  expect(await scribe.texts(letter)).toEqual(LETTER);
  expect((await scribe.annotations(letter)).map(boxOf)).toEqual(original);
  while (await editor.button("Redo").isEnabled())
    await editor.button("Redo").click();
  await editor.expectLines([LETTER[1], LETTER[2], "A note", LETTER[3]]);
});

test("words are deleted, drawn and joined, and a region takes a type", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  const words = (await scribe.annotations(letter, "word")).map(boxOf);
  const middle = (at: number) =>
    [words[at].x + words[at].w / 2, words[at].y + words[at].h / 2] as const;
  await editor.button("Move and resize").click();
  await editor.click(...middle(1));
  await expect(
    page.getByRole("textbox", { name: "Text of the word" }),
  ).toHaveValue("ferry");
  await editor.press("Delete", "w");
  await expect(editor.line(1)).toHaveValue("The left the harbour at seven");
  await editor.drag(
    [words[1].x, words[1].y],
    [words[1].x + words[1].w, words[1].y + words[1].h],
  );
  await page.getByRole("textbox", { name: "Text of the word" }).fill("boat");
  await editor.press("Enter");
  await editor.save();
  expect((await scribe.texts(letter, "word")).slice(0, 3)).toEqual([
    "The",
    "boat",
    "left",
  ]);

  await editor.button("Move and resize").click();
  await editor.click(...middle(5));
  await page.keyboard.down("Shift");
  await editor.click(...middle(6));
  await page.keyboard.up("Shift");
  await editor.button("Join lines").click();
  await editor.expectLines([
    "The boat left the harbour",
    "at seven",
    ...LETTER.slice(1),
  ]);

  await editor.press("b");
  await editor.drag([60, 80], [1100, 170]);
  await page
    .getByRole("group", { name: "Selection" })
    .getByRole("combobox")
    .selectOption("Heading");
  await editor.save();
  const heading = (await scribe.annotations(letter, "block")).find(
    ({ body }) => body[1].value === "heading",
  )!;
  expect((await scribe.annotations(letter))[0]).toMatchObject({
    parent: heading.id.slice(-32),
  });
});

test("a line splits at the caret, and Backspace joins it again", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await editor.press(
    ...Array<string>(10).fill("ArrowRight"),
    "ControlOrMeta+Enter",
  );
  await editor.expectLines([
    "The ferry",
    "left the harbour at seven",
    ...LETTER.slice(1),
  ]);
  await editor.press("Backspace");
  await editor.expectLines(LETTER);
  await page.keyboard.type("man");
  await editor.save();
  expect((await scribe.texts(letter, "word")).slice(0, 3)).toEqual([
    "The",
    "ferryman",
    "left",
  ]);
});

test("one line is transcribed again, and reprocessing warns before it replaces corrections", async ({
  editor,
  page,
  letter,
}) => {
  await editor.open(letter);
  await editor.line(1).fill("wrong");
  await editor.press("ControlOrMeta+e");
  await editor.expectLines(LETTER);

  await editor.line(2).fill("corrected");
  await editor.choose("Reprocess the page");
  await expect(page.getByRole("dialog")).toContainText("that people corrected");
  await expectAccessible(page);
  await editor.button("Replace the corrections").click();
  await editor.expectLines(LETTER);
});

test("a page on which the model finds nothing says so", async ({
  editor,
  page,
  scribe,
  browser,
}) => {
  const [blank] = await scribe.upload("Blank", await printedPage(browser, []));
  await editor.open(blank);
  await expect(page.getByText("The model found no text")).toBeVisible();
  await expectAccessible(page);
  const { contexts } = await scribe.call("ContextService/ListContexts");
  await editor
    .button(
      contexts.some(({ name }: { name: string }) => name === "handwriting")
        ? "Read as handwriting"
        : "Choose a context",
    )
    .click();
  await expect(
    page.getByRole("dialog", { name: "Reprocess the page" }),
  ).toBeVisible();
});

test("a job that fails says why, in the editor and in the library", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await scribe.call("ContextService/CreateContext", {
    context: {
      name: "Keyless",
      segmentationModel: "tesseract",
      transcriptionProvider: "openai",
    },
  });
  await editor.open(letter);
  await editor.choose("Transcribe this layout");
  await page.getByLabel(/^Context/).selectOption("Keyless");
  await editor.button("Transcribe").click();
  await expect(page.getByRole("alert")).toContainText(
    /The transcription failed: .*(key|credential|secret)/,
  );
  await editor.expectLines(LETTER);
  await page.getByRole("link", { name: "Back to the item" }).click();
  await expect(page.getByText("1 failed")).toBeVisible();
});
