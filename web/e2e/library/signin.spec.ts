import { expect, expectAccessible, PASSWORD } from "../support";
import { test } from "./app";

test("a member is added, sets a password by link, changes it, and signs in again where they left off", async ({
  app,
  page,
  context,
}) => {
  const email = `${Date.now()}@example.org`;
  await page.goto("/settings");
  await app.button("Add a member").click();
  await app.complete("Add", { Email: email, Role: "write" });
  await app.button(`Set-password link for ${email}`).click();
  await app.submit("Make the link");
  const link = await app.dialog.getByRole("textbox").inputValue();

  await context.clearCookies();
  await page.goto(link);
  await page.getByLabel("Name").fill("Ada");
  await page.getByLabel("Password").fill(PASSWORD);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Library");
  await app.choose("Account", email);
  await app.button("Change password").click();
  await app.submit("Change", {
    "Current password": "not my password",
    "New password": " another long password ",
  });
  await expect(app.dialog.getByRole("alert")).toHaveText(
    "The current password is wrong.",
  );
  await app.complete("Change", { "Current password": PASSWORD });
  await app.choose("Account", "Sign out");
  await expect(page).toHaveURL("/sign-in");
  await page.goto(link);
  await expect(page.getByRole("heading")).toHaveText(
    "This link no longer works",
  );

  await page.goto("/settings/usage");
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText(
    "The email address or the password is wrong.",
  );
  await expectAccessible(page);
  await page.getByLabel("Password").fill(" another long password ");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Usage" })).toBeVisible();
});

test("a session that has ended leads to sign-in, and a refusal is explained", async ({
  colleague,
}) => {
  const { page } = await colleague();
  await page.goto("/settings/usage");
  await expect(page.getByText("Uploaded scans")).toBeVisible();
  await page.context().clearCookies();
  await page.getByRole("link", { name: "Members" }).click();
  await expect(page).toHaveURL("/sign-in?next=%2Fsettings%2Fmembers");
  await page.goto("/sign-in?error=not_invited");
  await expect(page.getByRole("alert")).toContainText("has not been added");
});

test("a browser that remembers someone else's workspace goes to one's own", async ({
  colleague,
  scribe,
}) => {
  const { page } = await colleague();
  await page.goto("/sign-in");
  await page.evaluate(() =>
    localStorage.setItem("scribe.workspace", '"999999"'),
  );
  await page.goto("/");
  await expect(page).toHaveURL(`/?workspace_id=${scribe.workspaceId}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Library");
});
