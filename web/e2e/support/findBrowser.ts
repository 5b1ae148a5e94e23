import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The program that the environment `variable` names, or else the first of `names` on the PATH. */
export function findBrowser(variable: string, names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const found =
    process.env[variable] || candidates.find((path) => existsSync(path));
  if (!found)
    throw new Error(
      `${names[0]} is not on the PATH. Install it, or name it in ${variable}.`,
    );
  return found;
}
