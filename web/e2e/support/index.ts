/** `test` gives each test a signed-in `page` in a workspace of its own, on a real server. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import {
  test as base,
  type BrowserContext,
  type BrowserContextOptions,
  expect,
  type Page,
} from "@playwright/test";
import { Elsewhere } from "./elsewhere";
import { PASSWORD, Scribe } from "./scribe";
import { type Server, startServer } from "./server";

export { expect };
export * from "./pages";
export * from "./scribe";

interface TestFixtures {
  /** The administrator's API, in this test's workspace. */
  scribe: Scribe;
  /** Opens another browser, signed in as a new member of this test's workspace. */
  colleague: (role?: string) => Promise<{ page: Page; email: string }>;
}

interface WorkerFixtures {
  elsewhere: Elsewhere;
  server: Server;
  admin: {
    state: Exclude<BrowserContextOptions["storageState"], string | undefined>;
    api: Scribe;
  };
}

/**
 * Serves the app from a build on disk in place of the binary's own, so that a change to it needs no Rust build.
 * Such a page loads no image from `elsewhere`, and a redirect gets past this, so the tests of those fail this way.
 */
async function serveAppFrom(
  context: BrowserContext,
  folder: string,
): Promise<void> {
  await context.route(/\/(assets\/.*|favicon\.svg)$/, (route) =>
    route.fulfill({
      path: join(folder, new URL(route.request().url()).pathname),
    }),
  );
  await context.route(
    ({ pathname }) =>
      !/^\/(assets|auth|logout|presentation|scribe\.v1|static|v1|favicon|site|[cip])\b/.test(
        pathname,
      ),
    (route) => route.fulfill({ path: join(folder, "index.html") }),
  );
}

/** Fails the test on an uncaught error, on anything that the content security policy stops, and on a request to another server. */
async function guard(
  context: BrowserContext,
  scribe: Scribe,
): Promise<() => void> {
  const faults: string[] = [];
  if (process.env.SCRIBE_E2E_APP)
    await serveAppFrom(context, process.env.SCRIBE_E2E_APP);
  context.on("weberror", (error) => faults.push(String(error.error().stack)));
  context.on(
    "console",
    (message) =>
      /Content Security Policy/i.test(message.text()) &&
      faults.push(message.text()),
  );
  context.on(
    "request",
    (request) =>
      /^https?:\/\/(?!(127\.0\.0\.1|localhost)[:/])/.test(request.url()) &&
      faults.push(request.url()),
  );
  await context.addInitScript((id) => {
    if (
      location.protocol === "http:" &&
      !localStorage.getItem("scribe.workspace")
    )
      localStorage.setItem("scribe.workspace", JSON.stringify(id));
  }, scribe.workspaceId);
  return () => expect(faults).toEqual([]);
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  elsewhere: [
    async ({}, use) => {
      const elsewhere = await new Elsewhere().start();
      await use(elsewhere);
      elsewhere.stop();
    },
    { scope: "worker" },
  ],
  server: [
    async ({ elsewhere }, use) => {
      const server = await startServer({
        SCRIBE_FETCH__ALLOW_ORIGINS: elsewhere.origin,
        // A provider that takes a secret, and whose jobs fail without one.
        SCRIBE_PROVIDERS__OPENAI__URL: elsewhere.origin,
        SCRIBE_PROVIDERS__OPENAI__MODELS: "stand-in",
      });
      await use(server);
      await server.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  admin: [
    // The first link works once, so this is also the test of its screen.
    async ({ server, browser, playwright }, use) => {
      const context = await browser.newContext();
      if (process.env.SCRIBE_E2E_APP)
        await serveAppFrom(context, process.env.SCRIBE_E2E_APP);
      const page = await context.newPage();
      await page.goto(server.firstAdminLink);
      for (const [label, value] of Object.entries({
        Email: "admin@example.org",
        Name: "Administrator",
        Password: PASSWORD,
      }))
        await page.getByLabel(label).fill(value);
      await page.getByRole("button", { name: "Create the account" }).click();
      await expect(
        page.getByRole("heading", { name: "Library" }),
      ).toBeVisible();
      const state = await context.storageState();
      await context.close();
      await use({
        api: new Scribe(
          await playwright.request.newContext({
            storageState: { ...state, origins: [] },
          }),
          server.url,
        ),
        state,
      });
    },
    { scope: "worker" },
  ],
  baseURL: ({ server }, use) => use(server.url),
  scribe: async ({ admin: { api } }, use) => {
    const { workspace } = await api.call("WorkspaceService/CreateWorkspace", {
      name: `Test ${randomUUID().slice(0, 8)}`,
    });
    await use(new Scribe(api.request, api.url, workspace.workspace.id));
  },
  // Every test shares this sign-in, so one that signs out does so as a `colleague`.
  context: async ({ context, admin, scribe }, use) => {
    await context.addCookies(admin.state.cookies);
    const check = await guard(context, scribe);
    await use(context);
    check();
  },
  colleague: async ({ browser, scribe }, use) => {
    const opened: [BrowserContext, () => void][] = [];
    await use(async (role = "write") => {
      const email = `${randomUUID()}@example.org`;
      await scribe.call("WorkspaceService/AddWorkspaceMember", {
        workspaceId: scribe.workspaceId,
        email,
        role,
      });
      const token = new URL(
        (await scribe.post("/auth/password-links", { email })).url,
      ).searchParams.get("token");
      const context = await browser.newContext();
      opened.push([context, await guard(context, scribe)]);
      await new Scribe(context.request, scribe.url).post("/auth/set-password", {
        token,
        password: PASSWORD,
        name: "Colleague",
      });
      return { page: await context.newPage(), email };
    });
    for (const [context, check] of opened) {
      await context.close();
      check();
    }
  },
});

/** The page does not scroll sideways, and no control reaches past its sides, unless in a box that scrolls. */
export async function expectToFit(page: Page): Promise<void> {
  const { width } = page.viewportSize()!;
  const outside = (limit: number): string[] => {
    const isScrolled = (box: Element | null): boolean =>
      !!box &&
      (/auto|scroll/.test(getComputedStyle(box).overflowX) ||
        isScrolled(box.parentElement));
    const controls = [
      ...document.querySelectorAll(
        "a, button, input, select, h1, [popover], dialog",
      ),
    ].filter((control) => {
      const { left, right } = control.getBoundingClientRect();
      return (
        control.checkVisibility() &&
        (left < -1 || right > limit + 1) &&
        !isScrolled(control.parentElement)
      );
    });
    const page =
      document.documentElement.scrollWidth > limit ? ["the page"] : [];
    return [
      ...page,
      ...controls.map((control) => control.ariaLabel ?? control.textContent),
    ];
  };
  await expect
    .poll(() => page.evaluate(outside, width), {
      message: `${page.url()} fits ${width} px`,
      timeout: 5000,
    })
    .toEqual([]);
}

/** No serious or critical violation, in the light theme and in the dark. */
export async function expectAccessible(page: Page): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .analyze();
    const serious = violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    expect(
      serious.flatMap(({ id, nodes }) =>
        nodes.map(
          ({ target, failureSummary }) =>
            `${colorScheme} ${id} ${target.join(" ")}: ${failureSummary}`,
        ),
      ),
    ).toEqual([]);
  }
}
