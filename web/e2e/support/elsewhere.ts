import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";

/** Another institution's server: it holds images and manifests, and receives webhooks. */
export class Elsewhere {
  readonly posts: {
    path: string;
    headers: IncomingHttpHeaders;
    body: string;
  }[] = [];
  private readonly files = new Map<
    string,
    { type: string; content: Buffer | string }
  >();
  private readonly server = createServer(async (request, response) => {
    const { url: path = "", headers, method } = request;
    const body = String(Buffer.concat(await request.toArray()));
    const file =
      this.files.get(path) ??
      [...this.files].find(
        ([folder]) => folder.endsWith("/") && path.startsWith(folder),
      )?.[1];
    if (!file) return void response.writeHead(404).end();
    if (method === "POST") this.posts.push({ path, headers, body });
    response
      .writeHead(200, {
        "content-type": file.type,
        ...(path.endsWith("/info.json") && {
          "access-control-allow-origin": "*",
        }),
      })
      .end(file.content);
  });

  get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  /** Answers the address, which gave 404 until now. A path that ends in a slash answers for everything under it. */
  serve(path: string, type: string, content: Buffer | string): string {
    this.files.set(path, { type, content });
    return this.origin + path;
  }
}
