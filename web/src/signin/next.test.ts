import { expect, test } from "vitest";
import { ownPath } from "./next";

const HOME = "https://scribe.test";

test("a sign-in goes on to the page that asked for it", () => {
  expect(ownPath("/editor?itemImageId=1", HOME)).toBe("/editor?itemImageId=1");
});

test.each([
  null,
  "//other.test",
  "/\\other.test",
  "/.//other.test",
  "https://other.test/x",
  "javascript:1",
  "http://",
])("a sign-in never ends at %s", (next) => {
  expect(ownPath(next, HOME)).toBe("/");
});
