/** The server's tests read the same files. */
import { expect, test } from "vitest";
import bodies from "../../../../crates/document/src/page/tests/vectors/bodies.json";
import { readAnnotation, withText } from "./annotation";
import { CANVAS } from "./fixtures";

test.each(bodies)("bodies: $name", ({ given, text, type, written }) => {
  const read = readAnnotation(JSON.stringify(given), CANVAS);
  expect([read.text, read.regionType]).toEqual([text, type]);
  expect(JSON.parse(withText(read, "new").json)).toEqual(written);
});
