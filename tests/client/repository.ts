/** A library's own system on loopback: it has an image and a manifest, signs JWTs, and takes webhooks. */

import { generateKeyPair, sign } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

export const PAGE = readFileSync(new URL("page.png", import.meta.url));
export const SIZE = { width: 720, height: 300 };

export interface Repository {
  url: string;
  /** The settings with which Scribe trusts it. */
  settings: string;
  token: string;
  /** Answers the next webhook call with `status`. */
  nextDelivery(
    status: number,
  ): Promise<{ headers: IncomingHttpHeaders; body: string }>;
  stop(): void;
}

export async function startRepository(): Promise<Repository> {
  // Not generateKeyPairSync: Node deadlocks if it collects that call's garbage while the key is being exported.
  const { publicKey, privateKey } = await promisify(generateKeyPair)("rsa", {
    modulusLength: 2048,
  });
  const deliveries = new EventEmitter();
  const server = createServer(async (request, response) => {
    const json = (value: object) =>
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify(value));
    switch (request.url) {
      case "/page.png":
        return response.setHeader("content-type", "image/png").end(PAGE);
      case "/manifest":
        return json(manifest(url));
      case "/jwks":
        return json({
          keys: [
            {
              ...publicKey.export({ format: "jwk" }),
              kid: "one",
              alg: "RS256",
            },
          ],
        });
      case "/hook":
        return deliveries.emit(
          "delivery",
          { headers: request.headers, body: await text(request) },
          response,
        );
      default:
        return response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const claims = {
    iss: url,
    aud: "scribe",
    exp: Math.floor(Date.now() / 1000) + 3600,
    roles: ["curator"],
  };
  const parts = [{ alg: "RS256", kid: "one" }, claims].map((part) =>
    Buffer.from(JSON.stringify(part)),
  );
  const signed = parts.map((part) => part.toString("base64url")).join(".");
  return {
    url,
    settings: `
      fetch.allow_origins = ["${url}"]
      [auth.jwt.repository]
      issuer = "${url}"
      audience = "scribe"
      jwks_url = "${url}/jwks"
      workspace = 1
      service_user = "repository"
      roles = [{ claim = "curator", role = "write" }]`,
    token: `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`,
    async nextDelivery(status) {
      const [delivery, response] = await once(deliveries, "delivery");
      response.writeHead(status).end();
      return delivery;
    },
    stop: () => server.close().closeAllConnections(),
  };
}

function manifest(url: string): object {
  const canvas = `${url}/canvas`;
  const body = {
    id: `${url}/page.png`,
    type: "Image",
    format: "image/png",
    ...SIZE,
  };
  const painting = {
    id: `${canvas}/image`,
    type: "Annotation",
    motivation: "painting",
    target: canvas,
    body,
  };
  const page = {
    id: `${canvas}/page`,
    type: "AnnotationPage",
    items: [painting],
  };
  return {
    "@context": "http://iiif.io/api/presentation/3/context.json",
    id: `${url}/manifest`,
    type: "Manifest",
    label: { en: ["Harbour notes"] },
    items: [{ id: canvas, type: "Canvas", ...SIZE, items: [page] }],
  };
}
