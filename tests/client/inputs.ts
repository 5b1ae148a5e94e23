/** What a test needs and a checkout does not hold. `crates/testkit/src/inputs.rs` does the same for Rust. */
import { appendFileSync } from "node:fs";
import type { TestContext } from "node:test";

/** The only way for a test to leave work out. It fails under `CI=true`, and is noted for `scripts/test` elsewhere. */
export function skip(test: TestContext, reason: string): void {
  if (process.env.CI === "true")
    throw new Error(`nothing is skipped under CI=true, and ${reason}`);
  test.skip(reason);
  if (process.env.SCRIBE_TEST_SKIPS)
    appendFileSync(process.env.SCRIBE_TEST_SKIPS, `${test.name}: ${reason}\n`);
}
