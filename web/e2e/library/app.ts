import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Locator, Page, Request } from "@playwright/test";
import { expect, test as base, type Upload } from "../support";

/** The screens around the editor, as a person finds their way in them. */
export class App {
  constructor(readonly page: Page) {}

  get dialog(): Locator {
    return this.page.getByRole("dialog");
  }

  /** Of the library, or of an item. */
  get tiles(): Locator {
    return this.page
      .getByRole("list", { name: /^(Items|Pages)$/ })
      .getByRole("link");
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async choose(menu: string, item: string | RegExp): Promise<void> {
    await this.button(menu).click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  /** Fills the open dialog's fields by the start of their labels, and presses its button. */
  async submit(
    verb: string,
    fields: Record<string, string> = {},
  ): Promise<void> {
    for (const [label, value] of Object.entries(fields)) {
      const field = this.dialog
        .getByLabel(new RegExp(`^${label}`))
        .and(this.page.locator("input:not([type=radio]), select"));
      await ((await field.evaluate(({ tagName }) => tagName)) === "SELECT"
        ? field.selectOption(value)
        : field.fill(value));
    }
    await this.dialog.getByRole("button", { name: verb, exact: true }).click();
  }

  /** `submit`, for a dialog that then closes. */
  async complete(verb: string, fields?: Record<string, string>): Promise<void> {
    await this.submit(verb, fields);
    await expect(this.dialog).toBeHidden();
  }

  /** Opens the library's dialog on one of the ways in, with Tesseract as the context. */
  async add(way = "Files"): Promise<void> {
    await this.page.goto("/");
    await this.button("Add an item").click();
    await this.dialog.getByLabel(/^Context/).selectOption("tesseract");
    await this.dialog.getByRole("radio", { name: way }).check();
  }

  async pick(files: Upload[] | string, button = "Choose files"): Promise<void> {
    const [chooser] = await Promise.all([
      this.page.waitForEvent("filechooser"),
      this.button(button).click(),
    ]);
    await chooser.setFiles(
      typeof files === "string"
        ? files
        : files.map((file) => ({
            ...file,
            mimeType: "application/octet-stream",
          })),
    );
  }

  /** Writes files below `folder`, by their names, and drops what is at its top on the screen. */
  async drop(folder: string, files: Upload[]): Promise<void> {
    for (const { name, buffer } of files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), buffer);
    }
    const tops = new Set(
      files.map(({ name }) => join(folder, name.split("/")[0])),
    );
    const { x, y } = (await this.page
      .getByRole("heading", { level: 1 })
      .boundingBox())!;
    const data = { items: [], files: [...tops], dragOperationsMask: 1 };
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ["dragEnter", "dragOver", "drop"] as const)
      await session.send("Input.dispatchDragEvent", {
        type,
        x: x + 5,
        y: y + 5,
        data,
      });
  }

  /** The requests that send a file from now on. */
  watchUploads(): Request[] {
    const sent: Request[] = [];
    this.page.on(
      "request",
      (request) =>
        request.url().endsWith("/UploadItemImage") && sent.push(request),
    );
    return sent;
  }

  /** Lets the first `passing` files through to the server, and leaves the others hanging until the returned function is called. */
  async stallUploads(passing: number): Promise<() => Promise<void>> {
    let seen = 0;
    await this.page.route("**/UploadItemImage", (route) =>
      seen++ < passing ? route.continue() : undefined,
    );
    return () => this.page.unroute("**/UploadItemImage");
  }
}

export const test = base.extend<{ app: App }>({
  app: ({ page }, use) => use(new App(page)),
});
