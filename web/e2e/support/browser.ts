import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap(
    (name) => folders.map((folder) => join(folder, name)),
  );
  const found =
    process.env.CHROMIUM || candidates.find((path) => existsSync(path));
  if (!found)
    throw new Error(
      "Chromium is not on the PATH. Install it, or name it in CHROMIUM.",
    );
  return found;
}

// Without a UTF-8 locale, Chromium cannot open a file whose name has an accent.
const env = { ...process.env, LC_ALL: "C.UTF-8" };

export const browser = {
  launchOptions: {
    executablePath: findChromium(),
    env,
    args: ["--disable-gpu", "--disable-quic"],
  },
};
