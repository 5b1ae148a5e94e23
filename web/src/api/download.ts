/** Has the browser save what is at `url`, without leaving the page. */
export function downloadFrom(filename: string, url: string): void {
  Object.assign(document.createElement("a"), {
    download: filename,
    href: url,
  }).click();
}

export function download(
  filename: string,
  content: string | Uint8Array | Blob,
  type: string,
): void {
  const url = URL.createObjectURL(new Blob([content as BlobPart], { type }));
  downloadFrom(filename, url);
  URL.revokeObjectURL(url);
}
