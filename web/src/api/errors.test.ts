import { ConnectError } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { describeError } from "./errors";
import { addressAdministrator } from "./wording";

test.each([
  [
    "the workspace has no room left for upload_bytes; delete items that are no longer needed, or ask the operator to raise quota.workspace.upload_bytes",
    "The workspace has no room left for scans; delete items that are no longer needed",
    "quota.workspace.upload_bytes",
  ],
  [
    "the manifest has 600 Canvases, and the limit is 500; iiif.max_manifest_canvases can raise it",
    "The manifest has 600 pages, and the limit is 500",
    "iiif.max_manifest_canvases",
  ],
  [
    "the manifest and its OCR are more than 2.0 MiB together; raise iiif.max_manifest_import_bytes, or ignore the existing OCR",
    "The manifest and its OCR are more than 2.0 MiB together; ignore the existing OCR",
    "iiif.max_manifest_import_bytes",
  ],
  [
    "the source did not finish within fetch.timeout",
    "The source did not finish in time",
    "fetch.timeout",
  ],
  [
    'the language "lat" is not installed; on Debian or Ubuntu, run `sudo apt-get install tesseract-ocr-lat`',
    'The language "lat" is not installed',
    "apt-get install",
  ],
])("only an administrator is told the remedy for: %s", (raw, plain, remedy) => {
  addressAdministrator(false);
  expect(describeError(new ConnectError(raw))).toBe(
    `${plain}; an administrator can change that.`,
  );
  addressAdministrator(true);
  expect(describeError(new ConnectError(raw))).toContain(remedy);
});

test("a file's name is not taken for a setting", () => {
  addressAdministrator(false);
  expect(describeError("it is damaged; see jobs.pdf")).toBe(
    "It is damaged; see jobs.pdf.",
  );
});
