/** Another organisation's website, which has the viewers and no credentials for Scribe. */
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { listen } from "../peers/library";

const FOLDER = new URL("node_modules/.viewers", import.meta.url);
const TYPES: Record<string, string> = {
  ".js": "text/javascript",
  ".css": "text/css",
  ".html": "text/html",
};

/** `/` is an empty page. */
export async function startSite() {
  await build({
    absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
    entryPoints: ["clover.js", "textoverlay.js"],
    outdir: fileURLToPath(FOLDER),
    bundle: true,
    define: { "process.env.NODE_ENV": '"production"' },
    logLevel: "error",
  });
  return listen(async (request, response) => {
    const { pathname } = new URL(request.url!, "http://localhost");
    if (pathname === "/")
      return void response
        .setHeader("content-type", "text/html")
        .end(
          '<!doctype html><meta charset="utf-8"><body style="margin: 0"><div id="viewer" style="height: 100vh"></div>',
        );
    try {
      const file = await readFile(new URL(FOLDER + pathname));
      response
        .setHeader(
          "content-type",
          `${TYPES[extname(pathname)] ?? "application/octet-stream"}; charset=utf-8`,
        )
        .end(file);
    } catch {
      response.writeHead(404).end();
    }
  });
}
