import { defineConfig } from "@playwright/test";
import { browser } from "../e2e/support/browser";

export default defineConfig({
  testMatch: "*.bench.ts",
  outputDir: "../test-results",
  workers: 1,
  timeout: 600_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  use: { ...browser, viewport: { width: 1440, height: 900 } },
});
