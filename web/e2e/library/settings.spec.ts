import { createHmac } from "node:crypto";
import {
  expect,
  expectAccessible,
  LETTER,
  PASSWORD,
  printedPage,
} from "../support";
import { App, test } from "./app";

test("a member's role changes and they are removed, but the last admin stays", async ({
  app,
  page,
  scribe,
}) => {
  await scribe.call("WorkspaceService/AddWorkspaceMember", {
    workspaceId: scribe.workspaceId,
    email: "ada@example.org",
    role: "read",
  });
  await page.goto("/settings/members");
  const roleOf = (name: string) =>
    page.getByRole("button", { name: `change the role of ${name}` });
  await roleOf("ada@example.org").press("ArrowDown");
  await roleOf("ada@example.org").press("Enter");
  await app.dialog.getByRole("combobox").press("ArrowDown");
  await app.complete("Cancel");
  await page.reload();
  await expect(roleOf("ada@example.org")).toHaveText("read");
  await roleOf("ada@example.org").click();
  await app.complete("Change", { Role: "transcriber" });
  await expect(roleOf("ada@example.org")).toHaveText("transcriber");
  await roleOf("Administrator").click();
  await app.submit("Change", { Role: "read" });
  await expect(page.getByRole("alert")).toContainText("last admin");
  await app.complete("Cancel");
  await expectAccessible(page);
  const members = async () =>
    (
      await scribe.call("WorkspaceService/ListWorkspaceMembers", {
        workspaceId: scribe.workspaceId,
      })
    ).members
      .map(({ role }: { role: string }) => role)
      .sort();
  expect(await members()).toEqual(["admin", "transcriber"]);
  await app.button("Remove ada@example.org").click();
  await app.complete("Remove");
  expect(await members()).toEqual(["admin"]);

  await app.button("Rename").click();
  await app.complete("Rename", { Name: "Parish records" });
  await expect(page.getByTitle("Switch workspace")).toHaveText(
    "Parish records",
  );
});

test("a join link brings in a newcomer and someone with an account, until it is revoked", async ({
  app,
  page,
  scribe,
  colleague,
}) => {
  const { page: guest, email } = await colleague("read");
  const visitor = new App(guest);
  await page.goto("/settings/members");
  await app.button("Remove Colleague").click();
  await app.complete("Remove");
  await app.button("Invite people").click();
  await app.submit("Make the link", {
    For: "Volunteers",
    Role: "reviewer",
    People: "3",
  });
  const link = await page
    .getByRole("textbox", { name: "Join link" })
    .inputValue();
  await app.complete("Done");
  const library = guest.getByRole("heading", { name: "Library" });
  const signUp = async (address: string) => {
    for (const [label, value] of Object.entries({
      Email: address,
      Name: "Newcomer",
      Password: PASSWORD,
    }))
      await guest.getByLabel(label).fill(value);
    await visitor.button("Create an account and join").click();
  };

  await guest.setViewportSize({ width: 390, height: 800 });
  await guest.goto(link);
  await expect(guest.getByText("corrects and approves pages")).toBeVisible();
  await visitor.button("Join").click();
  await expect(library).toBeVisible();
  await guest.goto(link);
  await visitor.button("Sign out, to join as someone else").click();
  await signUp(email);
  await expect(guest.getByRole("alert")).toContainText("has an account");
  await expectAccessible(guest);
  await signUp(`new-${scribe.workspaceId}@example.org`);
  await expect(library).toBeVisible();

  await page.reload();
  for (const name of [/^Colleague/, /^Newcomer/])
    await expect(page.getByRole("row", { name })).toContainText("reviewer");
  await expect(page.getByRole("row", { name: /^Volunteers/ })).toContainText(
    "2 of 3 joined",
  );
  await app.button("Revoke the link for Volunteers").click();
  await app.complete("Revoke");
  await guest.goto(link);
  await expect(guest.getByText("This link no longer works")).toBeVisible();
});

test("a key is shown once, has the chosen scopes, and stops when it is revoked", async ({
  app,
  page,
  request,
}) => {
  await page.goto("/settings/keys");
  await app.button("New key").click();
  await page.getByLabel("Every scope").uncheck();
  await page.getByLabel("items:read").check();
  await expectAccessible(page);
  await app.submit("Create", { Name: "Harvester", "Last day": "2999-01-01" });
  const key = await page
    .getByRole("textbox", { name: "Your API key" })
    .inputValue();
  await app.complete("Done");
  await expect(page.getByRole("row").last()).toContainText(
    `Harvester${key.slice(0, 16)}…readitems:read`,
  );
  const status = async (method: string) =>
    (
      await request.post(`/scribe.v1.${method}`, {
        data: {},
        headers: { "X-Scribe-API-Key": key },
      })
    ).status();
  expect([
    await status("ItemService/ListItems"),
    await status("ContextService/ListContexts"),
  ]).toEqual([200, 403]);
  await app.button("Revoke Harvester").click();
  await app.complete("Revoke");
  expect(await status("ItemService/ListItems")).toBe(401);
});

test("a provider secret is stored, shown only by its hint, and deleted", async ({
  app,
  page,
}) => {
  await page.goto("/settings/secrets");
  await app.button("Add a secret").click();
  await app.complete("Add", {
    Name: "Pilot",
    "The provider’s API key": "made-up-for-a-test-1234",
  });
  await expect(page.getByRole("row").last()).toContainText("Pilot…1234");
  await expectAccessible(page);
  await app.button("Delete Pilot").click();
  await app.complete("Delete");
  await expect(page.getByText("There are no secrets.")).toBeVisible();
});

test("contexts show their results, usage counts the page, and a rule picks a new context", async ({
  app,
  page,
  scribe,
  browser,
}) => {
  const [letter] = await scribe.transcribe(
    "Letter",
    await printedPage(browser),
  );
  await scribe.rewrite(letter, (json) =>
    json.replace(LETTER[0], `${LETTER[0]}ty`),
  );
  await page.goto("/settings/usage");
  await expect(
    page.getByRole("listitem").filter({ hasText: "Pages" }),
  ).toContainText("1 of 500,000");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Contexts" }).click();
  await expect(page.getByRole("row", { name: /^tesseract/ })).toContainText(
    "1 page read, 1 corrected2 characters changed on average",
  );

  await app.button("New context").click();
  await expectAccessible(page);
  await app.complete("Create", {
    Name: "Ledgers",
    "Finds lines with": "tesseract",
    "Reads with": "tesseract",
    Languages: "eng",
  });
  await app.button("Edit Ledgers").click();
  await app.complete("Save", { "Document type": "ledger" });
  await app.button("New rule").click();
  await app.complete("Create", {
    Field: "genre",
    Comparison: "starts with",
    Value: "account",
    "Use the context": "Ledgers",
  });
  await expect(page.getByRole("region", { name: "Rules" })).toContainText(
    "genre starts with account",
  );
  await expectAccessible(page);
  const resolved = async () =>
    (
      await scribe.call("ContextService/ResolveContext", {
        metadataJson: `{"genre": "accounts"}`,
      })
    ).context;
  expect(await resolved()).toMatchObject({
    name: "Ledgers",
    documentType: "ledger",
    languages: ["eng"],
  });
  await app.button("Delete Ledgers").click();
  await app.complete("Delete");
  await expect(page.getByText("There are no rules")).toBeVisible();
});

test("only a vision model is asked how much to think, and the choice outlasts other changes", async ({
  app,
  page,
}) => {
  const thinking = app.dialog.getByLabel(/^Thinking/);
  const row = page.getByRole("row", { name: /^Letters/ });
  await page.goto("/settings/contexts");
  await app.button("New context").click();
  await app.dialog.getByLabel(/^Reads with/).selectOption("tesseract");
  await expect(thinking).toBeHidden();
  await app.complete("Create", {
    Name: "Letters",
    "Reads with": "openai",
    Thinking: "High",
  });
  await app.button("Edit Letters").click();
  await expectAccessible(page);
  await app.complete("Save", { Description: "For hard hands" });
  await expect(row).toContainText("For hard hands");
  await expect(row).toContainText("Thinking: high");
  await app.button("Edit Letters").click();
  await app.complete("Save", { "Reads with": "tesseract" });
  await expect(row).not.toContainText("Thinking");
});

test("a webhook's undelivered event is shown, sent again, and signed with the secret that was shown", async ({
  app,
  page,
  scribe,
  browser,
  elsewhere,
}) => {
  const path = `/hooks/${scribe.workspaceId}`;
  await page.goto("/settings/webhooks");
  await app.button("New webhook").click();
  await app.submit("Create", { URL: elsewhere.origin + path });
  const secret = await page
    .getByRole("textbox", { name: "Signing secret" })
    .inputValue();
  await scribe.upload("Letter", await printedPage(browser));
  await page.reload();
  await app.button("Review").click();
  await expect(page.getByRole("list", { name: "Deliveries" })).toContainText(
    "items.created",
  );
  await expectAccessible(page);

  elsewhere.serve(path, "text/plain", "");
  await app.complete("Send all again");
  const received = () => elsewhere.posts.find((post) => post.path === path);
  await expect.poll(received).toBeDefined();
  const { headers, body } = received()!;
  expect(headers["x-scribe-signature"]).toBe(
    `v1=${createHmac("sha256", secret).update(`${headers["x-scribe-timestamp"]}.${body}`).digest("hex")}`,
  );
  await app.button("Delete this webhook").click();
  await app.complete("Delete");
  await expect(page.getByText("There are no webhooks.")).toBeVisible();
});
