import type { Locator, Page } from "@playwright/test";
import { expect, printedPage, test as base, type Uploaded } from "../support";

/** The editor as a person finds their way in it. */
export class EditorPage {
  constructor(readonly page: Page) {}

  async open({ link }: Uploaded): Promise<this> {
    await this.page.goto(link);
    await expect(this.page.locator(".scan")).toHaveAttribute(
      "data-status",
      "shown",
    );
    return this;
  }

  /** Until it is opened again. Chromium's emulation alone ends while a page unloads, in time for a last save. */
  async loseNetwork(): Promise<void> {
    await this.page.context().setOffline(true);
    await this.page.evaluate(() => {
      window.fetch = () => Promise.reject(new TypeError("Failed to fetch"));
    });
  }

  line(number: number): Locator {
    return this.page.getByRole("textbox", {
      name: `Line ${number}`,
      exact: true,
    });
  }

  cell(row: number, column: string): Locator {
    return this.page.getByRole("textbox", {
      name: `Row ${row}, ${column}`,
      exact: true,
    });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  get status(): Locator {
    return this.page.getByRole("status", { name: "Save status" });
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async append(number: number, text: string): Promise<void> {
    await this.line(number).click();
    await this.press("End");
    await this.page.keyboard.type(text);
  }

  async save(): Promise<void> {
    await this.press("ControlOrMeta+s");
    await expect(this.status).toHaveText("Saved");
  }

  async choose(item: string): Promise<void> {
    await this.button("More actions").click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  expectLines(texts: string[]): Promise<void> {
    return expect
      .poll(() =>
        this.page
          .locator("textarea")
          .evaluateAll((inputs: HTMLTextAreaElement[]) =>
            inputs.map(({ value }) => value),
          ),
      )
      .toEqual(texts);
  }

  /** Where a point of the Canvas is in the window. */
  onScreen(x: number, y: number): Promise<[number, number]> {
    return this.page.locator(".overlay > g").evaluate(
      (layer: SVGGElement, point) => {
        const shown = new DOMPoint(...point).matrixTransform(
          layer.getScreenCTM()!,
        );
        return [shown.x, shown.y] as [number, number];
      },
      [x, y],
    );
  }

  async click(x: number, y: number): Promise<void> {
    await this.page.mouse.click(...(await this.onScreen(x, y)));
  }

  async drag(from: [number, number], to: [number, number]): Promise<void> {
    await this.page.mouse.move(...(await this.onScreen(...from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.onScreen(...to)), { steps: 4 });
    await this.page.mouse.up();
  }

  /** Keeps saves from reaching the server until the returned function is called. */
  async holdSaves(): Promise<() => void> {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    await this.page.route("**/SavePageChanges", (route) =>
      released.then(() => route.continue()),
    );
    return release;
  }
}

export const test = base.extend<{ letter: Uploaded; editor: EditorPage }>({
  letter: async ({ scribe, browser }, use) =>
    use((await scribe.transcribe("Letter", await printedPage(browser)))[0]),
  editor: ({ page }, use) => use(new EditorPage(page)),
});
