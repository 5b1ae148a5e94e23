const DECLARATION = /^(<\?xml[^>]*\sencoding\s*=\s*["'])([\w.-]+)/;

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const declared = DECLARATION.exec(
    String.fromCharCode(...bytes.subarray(0, 200)),
  )?.[2];
  // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
  return declared && !/^utf/i.test(declared) ? declared : "utf-8";
}

/** An OCR file's text. The request carries it as UTF-8, so its XML declaration is made to say so. */
export function ocrText(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true })
      .decode(bytes)
      .replace(DECLARATION, "$1UTF-8");
  } catch {
    throw new Error(
      `The OCR file cannot be read as ${encoding}. Check that it is hOCR, ALTO or PAGE, and save it as UTF-8.`,
    );
  }
}
