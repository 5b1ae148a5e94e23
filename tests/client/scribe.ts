/** A real server on a fresh data folder, with a signed-in administrator. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export interface Scribe {
  url: string;
  /** The headers of a request from the administrator's browser. */
  session: Record<string, string>;
  stop(): Promise<void>;
}

const BINARY =
  process.env.SCRIBE_BIN ??
  fileURLToPath(new URL("../../target/debug/scribe", import.meta.url));

export async function startScribe(settings: string): Promise<Scribe> {
  const folder = await mkdtemp(join(tmpdir(), "scribe-client-"));
  // Under root, Postgres runs as another user, who must be able to enter.
  await chmod(folder, 0o755);
  const config = join(folder, "scribe.toml");
  await writeFile(config, settings);
  const server = spawn(
    BINARY,
    [
      "serve",
      "--data",
      join(folder, "data"),
      "--listen",
      "127.0.0.1:0",
      "--config",
      config,
    ],
    {
      // Without weights, whatever this user has pulled, Tesseract is the default.
      env: { ...process.env, SCRIBE_MODELS__DIR: join(folder, "models") },
    },
  );
  const closed = once(server, "close");
  process.once("exit", () => server.kill());

  let output = "";
  const printed = (pattern: RegExp): Promise<string> =>
    new Promise((resolve, reject) => {
      for (const input of [server.stdout, server.stderr]) {
        createInterface({ input }).on("line", (line) => {
          const found = pattern.exec(line);
          if (found) resolve(found[1]);
        });
      }
      closed.then(
        () => reject(new Error(`the server stopped:\n${output}`)),
        reject,
      );
    });
  server.stderr.on("data", (chunk) => (output += chunk));
  const [url, token] = await Promise.all([
    printed(/Scribe is ready at (\S+?)\/?$/),
    printed(/[?&]token=([\w-]+)/),
  ]);

  const signedIn = await fetch(`${url}/auth/set-password`, {
    method: "POST",
    headers: { "content-type": "application/json", origin: url },
    body: JSON.stringify({
      token,
      email: "admin@example.org",
      password: "a long enough password",
    }),
  });
  assert.equal(signedIn.status, 204, await signedIn.text());
  return {
    url,
    session: {
      cookie: signedIn.headers.getSetCookie()[0].split(";")[0],
      origin: url,
    },
    async stop() {
      server.kill();
      await closed;
      await rm(folder, { recursive: true });
    },
  };
}
