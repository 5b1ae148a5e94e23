import { expect, test } from "vitest";
import { runsBetween } from "./wording";

test("corrected words differ by letters, and rewritten ones whole", () => {
  const shown = (before: string, after: string) =>
    runsBetween(before, after)
      .map(({ value, added, removed }) =>
        added ? `[+${value}]` : removed ? `[-${value}]` : value,
      )
      .join("");
  expect(shown("the harbonr", "the harbour")).toBe("the harbo[-n][+u]r");
  expect(shown("Rain came over the hills", "Rain fell upon the hills")).toBe(
    "Rain [-came over][+fell upon] the hills",
  );
});
