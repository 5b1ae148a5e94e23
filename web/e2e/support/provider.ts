import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

export interface Provider {
  issuer: string;
  /** A token of the repository system that it also plays. */
  sign: (claims: object) => Promise<string>;
  stop: () => void;
}

/** A real OpenID provider. As `localhost` it is another site than Scribe, so cookies travel as they do in use. */
export async function startProvider(): Promise<Provider> {
  const program = join(import.meta.dirname, "../../../tests/oidc/provider.js");
  const child = spawn(process.execPath, [program, "localhost"]);
  let errors = "";
  child.stderr.on("data", (chunk: Buffer) => (errors += chunk.toString()));
  const [issuer]: string[] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    once(child, "close").then(() =>
      Promise.reject(new Error(`the provider ended:\n${errors}`)),
    ),
  ]);
  return {
    issuer,
    sign: async (claims) => {
      const body = JSON.stringify({
        iss: issuer,
        exp: Math.floor(Date.now() / 1000) + 300,
        ...claims,
      });
      return (
        await fetch(`${issuer}/repository/sign`, { method: "POST", body })
      ).text();
    },
    stop: () => void child.stdin.end(),
  };
}
