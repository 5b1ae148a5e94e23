import { expect, expectAccessible, LETTER, PASSWORD, Scribe } from "../support";
import { EditorPage, test } from "./editor";

test("two browsers edit different lines, then the same one", async ({
  editor,
  page,
  scribe,
  letter,
  colleague,
}) => {
  const other = await new EditorPage((await colleague()).page).open(letter);
  await editor.open(letter);
  await editor.append(1, " sharp");
  await other.append(4, " too");
  const merged = [
    `${LETTER[0]} sharp`,
    LETTER[1],
    LETTER[2],
    `${LETTER[3]} too`,
  ];
  await editor.expectLines(merged);
  await other.expectLines(merged);
  await expect(editor.status).toHaveText("Saved");

  const release = await editor.holdSaves();
  await editor.append(3, " today");
  await editor.append(2, " bag");
  await other.append(2, " horse");
  await other.save();
  release();
  const conflict = page.getByRole("region", { name: "Conflict" });
  await expect(conflict).toContainText(`${LETTER[1]} bag`);
  await expect(conflict).toContainText(`${LETTER[1]} horse`);
  await expect(editor.line(2)).toBeFocused();
  await expect
    .poll(async () => (await scribe.texts(letter)).slice(1, 3))
    .toEqual([`${LETTER[1]} horse`, `${LETTER[2]} today`]);
  await expectAccessible(page);

  await page.reload();
  await editor.button("Keep mine").click();
  await expect(other.line(2)).toHaveValue(`${LETTER[1]} bag`);
  await expect(editor.status).toHaveText("Saved");
});

test("a job that lands while someone types moves neither their text nor their caret", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await scribe.rewrite(letter, (json) => {
    const stored = JSON.parse(json);
    const lines = stored.items.filter(
      (item: { textGranularity: string }) => item.textGranularity === "line",
    );
    const blank = (line: object) => ({
      ...line,
      id: undefined,
      parent: undefined,
      body: [{ type: "TextualBody", value: "" }],
    });
    return JSON.stringify({ ...stored, items: lines.map(blank) });
  });
  await editor.open(letter);
  await editor.choose("Transcribe this layout");
  // The job waits until the typing has begun, and the typing is unsaved until the job has landed.
  let start = () => {};
  const started = new Promise<void>((resolve) => (start = resolve));
  await page.route("**/CreateTranscriptionJob", (route) =>
    started.then(() => route.continue()),
  );
  await editor.button("Transcribe").click();
  const release = await editor.holdSaves();
  await editor.append(2, "my own reading");
  await editor.press(...Array<string>(8).fill("ArrowLeft"));
  const before = (await scribe.page(letter)).revision;
  start();
  await expect
    .poll(async () => (await scribe.page(letter)).revision)
    .not.toBe(before);
  await expect(editor.status).not.toHaveText("Saved");
  release();

  await editor.expectLines([LETTER[0], "my own reading", LETTER[2], LETTER[3]]);
  await page.keyboard.type(" best");
  await editor.save();
  expect(await scribe.texts(letter)).toEqual([
    LETTER[0],
    "my own best reading",
    LETTER[2],
    LETTER[3],
  ]);
});

test("work typed offline survives a reload, and is saved when the network returns", async ({
  editor,
  page,
  context,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await editor.loseNetwork();
  await editor.append(1, " sharp");
  await expect(editor.status).toHaveText("Offline, kept in this browser");
  // As on a slow disk, the last writes are still waiting when the page goes.
  await page.evaluate(
    () =>
      new Promise<void>((resolve) => {
        const opening = indexedDB.open("scribe");
        opening.onsuccess = () => {
          const drafts = opening.result
            .transaction("drafts", "readwrite")
            .objectStore("drafts");
          const hold = () => void (drafts.count().onsuccess = hold);
          resolve(hold());
        };
      }),
  );
  await editor.append(2, " bag");
  // Without a network the reload ends on an error page, and takes the draft in memory with it.
  await page.reload().catch(() => undefined);
  await expect(editor.line(1)).toBeHidden();
  // That page would load the editor again by itself, as soon as there is a network.
  await page.goto("about:blank");
  await scribe.rewrite(letter, (json) =>
    json.replace(LETTER[3], "changed meanwhile"),
  );

  await context.setOffline(false);
  await editor.open(letter);
  await expect(editor.status).toHaveText("Saved");
  const all = [
    `${LETTER[0]} sharp`,
    `${LETTER[1]} bag`,
    LETTER[2],
    "changed meanwhile",
  ];
  await editor.expectLines(all);
  expect(await scribe.texts(letter)).toEqual(all);
});

test("work survives a crash of the tab", async ({
  editor,
  page,
  context,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await page.route("**/SavePageChanges", (route) => route.abort());
  await editor.append(1, " sharp");
  await expect(editor.status).toContainText("kept in this browser");
  const crashed = page.waitForEvent("crash");
  (await context.newCDPSession(page)).send("Page.crash").catch(() => undefined);
  await crashed;

  await new EditorPage(await context.newPage()).open(letter);
  await expect.poll(() => scribe.texts(letter)).toContain(`${LETTER[0]} sharp`);
});

test("a save whose answer was lost does not clash with later typing", async ({
  editor,
  page,
  scribe,
  letter,
}) => {
  await editor.open(letter);
  await page.route(
    "**/SavePageChanges",
    async (route) => {
      await route.fetch();
      await page.keyboard.type("ish");
      await route.abort();
    },
    { times: 1 },
  );
  await editor.append(1, " sharp");
  await expect
    .poll(() => scribe.texts(letter))
    .toContain(`${LETTER[0]} sharpish`);
  await expect(editor.status).toHaveText("Saved");
});

test("work survives an expired sign-in", async ({
  scribe,
  letter,
  colleague,
}) => {
  const { page, email } = await colleague();
  const editor = await new EditorPage(page).open(letter);
  const account = new Scribe(page.request, scribe.url);
  await account.post("/logout");
  await editor.append(1, " sharp");
  await expect(editor.status).toHaveText("Signed out");
  await expect(page.getByRole("link", { name: "Sign in" })).toBeVisible();
  await expectAccessible(page);

  await account.post("/auth/sign-in", { email, password: PASSWORD });
  await expect(editor.status).toHaveText("Saved");
  expect(await scribe.texts(letter)).toContain(`${LETTER[0]} sharp`);
});
