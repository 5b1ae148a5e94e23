/** A real server, called in JSON by its administrator, and what the tests put in it. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { PAGE, SIZE } from "../client/repository";
import type { Scribe } from "../client/scribe";

/** Where the words of the scan's first line start and end. */
const INK = {
  The: [38, 114],
  harbour: [119, 282],
  opens: [288, 406],
  in: [412, 453],
  spring: [460, 587],
};

const words = Object.entries(INK).map(
  ([word, [left, right]]) =>
    `<span class="ocrx_word" title="bbox ${left} 30 ${right} 90; x_wconf 90">${word}</span>`,
);
const HOCR = `<div class="ocr_page" title="bbox 0 0 ${SIZE.width} ${SIZE.height}">
  <span class="ocr_line" title="bbox 38 30 587 90; baseline 0 -8">${words.join(" ")}</span></div>`;

export async function call(scribe: Scribe, rpc: string, request: object) {
  const headers = { ...scribe.session, "content-type": "application/json" };
  const response = await fetch(`${scribe.url}/scribe.v1.${rpc}`, {
    method: "POST",
    headers,
    body: JSON.stringify(request),
  });
  const answer = await response.json();
  assert.ok(response.ok, `${rpc}: ${answer.message}`);
  return answer;
}

export function upload(scribe: Scribe) {
  const request = {
    hocr: HOCR,
    imageData: PAGE.toString("base64"),
    filename: "Harbour notes",
    idempotencyKey: randomUUID(),
  };
  return call(scribe, "ImageProcessingService/ProcessHOCR", request);
}

export async function publish(scribe: Scribe, itemId: string): Promise<string> {
  return (await call(scribe, "ItemService/PublishItem", { itemId }))
    .manifestUrl;
}

export async function listen(answer: RequestListener) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
