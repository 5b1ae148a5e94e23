/** A real server, called in JSON by its administrator, and what the tests put in it. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { PAGE, SIZE } from "../client/repository";
import type { Scribe } from "../client/scribe";

export const LINE = "The harbour opens";
/** Where its last word is. */
export const WORD = { x: 430, y: 30, width: 180, height: 60 };

const words = LINE.split(" ").map((word, at) => `<span class="ocrx_word" title="bbox ${30 + at * 200} 30 ${210 + at * 200} 90; x_wconf 90">${word}</span>`);
const HOCR = `<div class="ocr_page" title="bbox 0 0 ${SIZE.width} ${SIZE.height}">
  <span class="ocr_line" title="bbox 30 30 610 90; baseline 0 -8">${words.join(" ")}</span></div>`;

export async function call(scribe: Scribe, rpc: string, request: object) {
  const headers = { ...scribe.session, "content-type": "application/json" };
  const response = await fetch(`${scribe.url}/scribe.v1.${rpc}`, { method: "POST", headers, body: JSON.stringify(request) });
  const answer = await response.json();
  assert.ok(response.ok, `${rpc}: ${answer.message}`);
  return answer;
}

export function upload(scribe: Scribe) {
  const request = { hocr: HOCR, imageData: PAGE.toString("base64"), filename: "Harbour notes", idempotencyKey: randomUUID() };
  return call(scribe, "ImageProcessingService/ProcessHOCR", request);
}

export async function publish(scribe: Scribe, itemId: string): Promise<string> {
  return (await call(scribe, "ItemService/PublishItem", { itemId })).manifestUrl;
}

export async function listen(answer: RequestListener) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, stop: () => server.close().closeAllConnections() };
}
