import { findBrowser } from "./findBrowser";

// Without a UTF-8 locale, Chromium cannot open a file whose name has an accent.
const env = { ...process.env, LC_ALL: "C.UTF-8" };

export const browser = {
  launchOptions: {
    executablePath: findBrowser("CHROMIUM", [
      "chromium",
      "chromium-browser",
      "google-chrome",
    ]),
    env,
    args: ["--disable-gpu", "--disable-quic"],
  },
};
