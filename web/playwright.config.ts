import { defineConfig } from "@playwright/test";
import { browser } from "./e2e/support/browser";

export default defineConfig({
  testDir: "e2e",
  // Each worker runs a server, a database and Tesseract of its own.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    ...browser,
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    actionTimeout: 30_000,
  },
});
