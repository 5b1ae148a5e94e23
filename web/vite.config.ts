import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

// `npm run dev` serves the app itself and passes everything else to a running `scribe serve`.
const target = process.env.SCRIBE_URL ?? "http://127.0.0.1:8080";
const serverPaths =
  "^/(scribe\\.v1\\.|v1/|static/|presentation/|auth/|logout|site/|[cip]/)";

export default defineConfig({
  plugins: [react()],
  // The content security policy allows no `data:` fonts.
  build: {
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 600,
    modulePreload: { polyfill: false },
    // The server puts the second into the head of the public site's pages.
    rolldownOptions: { input: ["index.html", "site.html"] },
  },
  server: {
    // The server takes a signed-in write only from its own origin.
    proxy: {
      [serverPaths]: {
        target,
        changeOrigin: true,
        headers: { origin: target },
      },
    },
  },
  test: { include: ["src/**/*.test.ts"] },
});
