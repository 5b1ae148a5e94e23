import { type Client, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { ItemService } from "../gen/scribe/v1/item_pb";
import { TRANSPORT } from "./clients";

/** The largest image at the slowest pace that the server puts up with. */
const UPLOAD_TIMEOUT_MS = 60 * 60_000;

function headersOf(request: XMLHttpRequest): [string, string][] {
  return Array.from(
    request.getAllResponseHeaders().matchAll(/^([^:\r\n]+): (.*)$/gm),
    ([, name = "", value = ""]) => [name, value],
  );
}

/** `fetch` cannot tell how much of a body has left. */
function reportingFetch(onSent: (share: number) => void): typeof fetch {
  return (url, { method = "POST", headers, body, signal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const request = new XMLHttpRequest();
      request.open(method, String(url));
      request.responseType = "arraybuffer";
      new Headers(headers).forEach((value, name) =>
        request.setRequestHeader(name, value),
      );
      request.upload.onprogress = ({ loaded, total }) =>
        onSent(loaded / (total || 1));
      request.onload = () =>
        resolve(
          new Response(request.response as ArrayBuffer, {
            status: request.status,
            headers: headersOf(request),
          }),
        );
      request.onerror = () =>
        reject(new TypeError("the request got no answer"));
      request.onabort = () => reject(signal?.reason);
      signal?.addEventListener("abort", () => request.abort());
      request.send(body as XMLHttpRequestBodyInit);
    });
}

/** An item client that reports, from 0 to 1, how much of a request has been sent. */
export function sendingItems(
  onSent: (share: number) => void,
): Client<typeof ItemService> {
  return createClient(
    ItemService,
    createConnectTransport({
      ...TRANSPORT,
      defaultTimeoutMs: UPLOAD_TIMEOUT_MS,
      fetch: reportingFetch(onSent),
    }),
  );
}
