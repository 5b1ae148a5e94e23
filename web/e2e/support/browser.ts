import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM || candidates.find((path) => existsSync(path));
  if (!found) throw new Error("Chromium is not on the PATH. Install it, or name it in CHROMIUM.");
  return found;
}

export const browser = { launchOptions: { executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] } };
