import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Server {
  url: string;
  /** As the first start prints it. */
  firstAdminLink: string;
  stop: () => Promise<void>;
}

export const BINARY =
  process.env.SCRIBE_BIN ??
  join(import.meta.dirname, "../../../target/debug/scribe");

/** Starts the binary at `SCRIBE_BIN` on a free port and a temporary data folder. */
export async function startServer(
  env: Record<string, string> = {},
): Promise<Server> {
  const folder = await mkdtemp(join(tmpdir(), "scribe-e2e-"));
  // Under root, Postgres runs as another user, who must reach its folder.
  await chmod(folder, 0o755);
  const child = spawn(
    BINARY,
    ["serve", "--data", join(folder, "data"), "--listen", "127.0.0.1:0"],
    { env: { ...process.env, ...env } },
  );

  async function stop(): Promise<void> {
    if (child.kill()) await once(child, "exit");
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  let output = "";
  return new Promise((resolve, reject) => {
    child
      .on("error", reject)
      .on("exit", () => reject(new Error(`scribe serve ended:\n${output}`)));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk: Buffer) => {
        output += chunk.toString();
        const url = /Scribe is ready at (\S+?)\/?\s/.exec(output)?.[1];
        const firstAdminLink = /(http\S+\?token=[\w-]+)\s/.exec(output)?.[1];
        if (url && firstAdminLink) resolve({ url, firstAdminLink, stop });
      });
    }
  });
}
