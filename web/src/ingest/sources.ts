/** What a batch declares of each file, and where this tab has the bytes. */
import { createSHA256 } from "hash-wasm";
import { digestOf } from "./digest";
import type { PageFiles } from "./selection";

/** As `scribe ingest` cuts a document, so that either can finish what the other began. */
const PART_BYTES = 8 * 2 ** 20;

export interface Declared {
  filename: string;
  size: bigint;
  contentSha256: string;
}

/** An image, or one part of a document. */
export interface Source extends Declared {
  content: Blob;
  ocr?: File;
  label?: string;
}

export interface Reading {
  signal: AbortSignal;
  onRead: (piece: Uint8Array) => void;
}

async function measure(
  filename: string,
  content: Blob,
  { signal, onRead }: Reading,
): Promise<Source> {
  const contentSha256 = await digestOf(content, signal, onRead).catch(
    (cause: unknown) => {
      throw new Error(
        `${filename} was moved or changed after it was chosen. Choose it again.`,
        { cause },
      );
    },
  );
  return { filename, size: BigInt(content.size), contentSha256, content };
}

export async function measurePages(
  pages: PageFiles[],
  reading: Reading,
): Promise<Source[]> {
  const sources: Source[] = [];
  for (const { file, ocr, label } of pages)
    sources.push({ ...(await measure(file.name, file, reading)), ocr, label });
  return sources;
}

export async function measureDocument(
  file: File,
  { signal, onRead }: Reading,
): Promise<{ parts: Source[]; sha256: string }> {
  const [whole, parts] = [await createSHA256(), [] as Source[]];
  for (let at = 0; at < file.size; at += PART_BYTES)
    parts.push(
      await measure(file.name, file.slice(at, at + PART_BYTES), {
        signal,
        onRead(piece) {
          whole.update(piece);
          onRead(piece);
        },
      }),
    );
  return { parts, sha256: whole.digest() };
}

export const sizeOf = (files: { size: number | bigint }[]): number =>
  files.reduce((sum, { size }) => sum + Number(size), 0);
