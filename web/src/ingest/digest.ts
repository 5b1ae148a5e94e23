// Web Crypto cannot hash in pieces, and a page served over plain HTTP does not have it.
import { createSHA256, sha256 } from "hash-wasm";

const PIECE_BYTES = 4 * 2 ** 20;

/** Reads a piece at a time, so that the screen stays alive. `onRead` gets each. */
export async function digestOf(
  file: Blob,
  signal?: AbortSignal,
  onRead?: (piece: Uint8Array) => void,
): Promise<string> {
  const hash = await createSHA256();
  for (let at = 0; at < file.size; at += PIECE_BYTES) {
    const piece = await bytesOf(file.slice(at, at + PIECE_BYTES));
    signal?.throwIfAborted();
    hash.update(piece);
    onRead?.(piece);
  }
  return hash.digest();
}

export async function bytesOf(file: Blob): Promise<Uint8Array> {
  return new Uint8Array(await file.arrayBuffer());
}

/** The same for the same content, so that a request whose answer was lost makes no second item. */
export function keyOf(content: object): Promise<string> {
  return sha256(
    JSON.stringify(content, (_, value: unknown) =>
      typeof value === "bigint" ? String(value) : value,
    ),
  );
}
