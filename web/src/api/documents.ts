/** `PUT /v1/documents/<key>`, which carries a file too large for any RPC. */
import type { JsonValue } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import {
  codeFromHttpStatus,
  errorFromJson,
} from "@connectrpc/connect/protocol-connect";
import { reportingFetch } from "./sending";
import { workspaceHeaders } from "./workspace";

export interface DocumentOptions {
  name: string;
  contextId: bigint;
  ignoreExistingOcr: boolean;
}

async function refusalOf(response: Response): Promise<ConnectError> {
  const { status, headers } = response;
  // What is not a Connect error comes from a proxy.
  const other = new ConnectError(
    status === 413
      ? "a proxy in front of Scribe takes no file this large"
      : `the server answered ${status}`,
    codeFromHttpStatus(status),
  );
  return response
    .json()
    .then((json: JsonValue) => errorFromJson(json, headers, other))
    .catch(() => other);
}

/** Answers the item's id. The browser streams `file` from the disk. */
export async function putDocument(
  key: string,
  file: File,
  options: DocumentOptions,
  signal: AbortSignal,
  onSent: (share: number) => void,
): Promise<string> {
  const query = new URLSearchParams({
    name: options.name,
    context_id: String(options.contextId),
    ignore_existing_ocr: String(options.ignoreExistingOcr),
  });
  const response = await reportingFetch(onSent)(
    `/v1/documents/${key}?${query}`,
    { method: "PUT", headers: workspaceHeaders(), body: file, signal },
  );
  if (!response.ok) throw await refusalOf(response);
  return ((await response.json()) as { itemId: string }).itemId;
}
