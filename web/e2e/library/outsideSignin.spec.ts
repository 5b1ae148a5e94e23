/** The ways in that begin at another site. They have a server of their own, which knows that site. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { EditorPage } from "../editor/editor";
import {
  expect,
  expectAccessible,
  LETTER,
  numberedPages,
  Scribe,
  test as base,
} from "../support";
import { type Provider, startProvider } from "../support/provider";
import { startServer } from "../support/server";

const test = base.extend<object, { provider: Provider }>({
  provider: [
    async ({}, use) => {
      const provider = await startProvider();
      await use(provider);
      provider.stop();
    },
    { scope: "worker" },
  ],
  server: [
    async ({ provider: { issuer } }, use) => {
      const folder = await mkdtemp(join(tmpdir(), "scribe-settings-"));
      const settings = join(folder, "scribe.toml");
      await writeFile(
        settings,
        `[auth.oidc.campus]
        label = "Campus login"
        issuer = "${issuer}"
        client_id = "campus"
        client_secret = "s3cret +/%:&="
        [auth.jwt.repository]
        issuer = "${issuer}"
        audience = "scribe"
        jwks_url = "${issuer}/repository/keys"
        workspace = 1
        service_user = "repository"
        roles = [{ claim = "curator", role = "write", scopes = ["review_tokens:create"] }]`,
      );
      const server = await startServer({ SCRIBE_CONFIG: settings });
      await use(server);
      await server.stop();
      await rm(folder, { recursive: true });
    },
    { scope: "worker", timeout: 120_000 },
  ],
});

async function answerProvider(
  page: Page,
  email: string,
  answer = "Allow",
): Promise<void> {
  await page.getByLabel("Address", { exact: true }).fill(email);
  await page.getByRole("button", { name: answer }).click();
}

async function signInAtProvider(
  page: Page,
  email: string,
  answer?: string,
): Promise<void> {
  // Or the provider would remember the last person.
  await page.context().clearCookies();
  await page.getByRole("link", { name: "Continue with Campus login" }).click();
  await answerProvider(page, email, answer);
}

test("OpenID lets an invited person in where they were going, and tells others why not", async ({
  page,
  context,
  scribe,
}) => {
  const email = "zoe@example.edu";
  await scribe.call("WorkspaceService/AddWorkspaceMember", {
    workspaceId: scribe.workspaceId,
    email,
    role: "transcriber",
  });
  await context.clearCookies();
  await page.goto("/settings/account");

  await signInAtProvider(page, "stranger@example.edu");
  await expect(page.getByRole("alert")).toContainText("has not been added");
  await expectAccessible(page);
  await signInAtProvider(page, email, "Refuse");
  await expect(page.getByRole("alert")).toContainText("called off");
  await signInAtProvider(page, email);

  await expect(page).toHaveURL("/settings/account");
  await expect(page.getByRole("main")).toContainText("Zoe Test");
  await expect(page.getByText("Linked", { exact: true })).toBeVisible();
});

test("someone with a password links the provider themselves, and from then on signs in with it", async ({
  colleague,
  page: elsewhere,
}) => {
  const { page, email } = await colleague();
  await elsewhere.goto("/sign-in");
  await signInAtProvider(elsewhere, email);
  await expect(elsewhere.getByRole("alert")).toContainText(
    "already has an account",
  );

  await page.goto("/settings/account");
  await page.getByRole("button", { name: "Link Campus login" }).click();
  await answerProvider(page, email);
  await expect(page.getByText("Linked", { exact: true })).toBeVisible();

  await signInAtProvider(elsewhere, email);
  await expect(elsewhere.getByRole("heading", { level: 1 })).toHaveText(
    "Library",
  );
});

test("a review link opens its one page, once, and the work carries the reviewer's name", async ({
  page,
  context,
  browser,
  admin,
  provider,
  playwright,
}) => {
  const scribe = new Scribe(admin.api.request, admin.api.url, "1");
  const [letter, other] = await scribe.transcribe(
    "Letters",
    ...(await numberedPages(browser, "1.png", "2.png")),
  );
  const token = await provider.sign({ aud: "scribe", roles: ["curator"] });
  const repository = new Scribe(
    await playwright.request.newContext({
      extraHTTPHeaders: { authorization: `Bearer ${token}` },
    }),
    scribe.url,
  );
  const { reviewUrl } = await repository.call(
    "AuthService/CreateEditorReviewToken",
    {
      itemImageId: letter.itemImageId,
      reviewerSubject: "ines",
      reviewerName: "Inés Vidal",
    },
  );
  await context.clearCookies();

  // Clicked on a page of no site, as in an email.
  await page.setContent(`<a href="${reviewUrl}">Check this page</a>`);
  await page.getByRole("link").click();
  const editor = new EditorPage(page);
  await editor.append(1, " sharp");
  await editor.save();
  await editor.button("Publish").click();

  await expect(page.getByRole("link", { name: "Published" })).toBeVisible();
  const { revisions } = await scribe.call(
    "AnnotationService/ListPageRevisions",
    { itemImageId: letter.itemImageId },
  );
  expect(revisions[0].authorName).toBe("Inés Vidal");
  expect((await scribe.texts(letter))[0]).toBe(`${LETTER[0]} sharp`);
  await expect(
    page.getByRole("link", { name: "Back to the item" }),
  ).toHaveCount(0);
  await expect(page.getByRole("navigation", { name: "Pages" })).toHaveCount(0);
  await page.goto(other.link);
  await expect(page.getByRole("heading")).toHaveText(
    "This page cannot be opened",
  );
  await page.goto("/");
  await expect(page.getByRole("heading")).toHaveText(
    "Your link opens one page only",
  );

  await context.clearCookies();
  await page.goto(reviewUrl);
  await expect(page.getByRole("alert")).toContainText("has been used");
});
