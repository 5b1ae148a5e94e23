import { Code, ConnectError } from "@connectrpc/connect";
import { hasCode, isUnreachable } from "../api/errors";
import { pause } from "../state/pause";

const RETRIES = 4;
export const WAIT_MS = 1000;

/** A full quota has the same code as an overload, and comes without a time to try again. */
export const isOverload = (error: unknown): boolean =>
  ConnectError.from(error).metadata.has("Retry-After");

/** Repeats a call, which must be safe to repeat, while the network is down or the server is busy. */
export async function withRetries<Result>(
  call: () => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  for (let retry = 0; ; retry++) {
    try {
      return await call();
    } catch (error) {
      const isPassing =
        isOverload(error) ||
        isUnreachable(error) ||
        hasCode(error, Code.Internal);
      if (retry === RETRIES || !isPassing) throw error;
      const asked = Number(
        ConnectError.from(error).metadata.get("Retry-After"),
      );
      await pause(Math.max(WAIT_MS * 2 ** retry, 1000 * asked || 0), signal);
    }
  }
}
