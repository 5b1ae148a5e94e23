import { Code, ConnectError } from "@connectrpc/connect";
import { inPlainWords } from "./wording";

export function hasCode(error: unknown, code: Code): boolean {
  return ConnectError.from(error).code === code;
}

/** For `catch`: that refusal is an answer. */
export const unless =
  (code: Code) =>
  (error: unknown): undefined => {
    if (!hasCode(error, code)) throw error;
  };

/** The request got no answer from Scribe: the network, a proxy or the server is down. */
export function isUnreachable(error: unknown): boolean {
  const { code, cause } = ConnectError.from(error);
  return (
    code === Code.Unavailable ||
    code === Code.DeadlineExceeded ||
    (code === Code.Unknown && cause instanceof TypeError)
  );
}

/** A sentence for the person, from an error or from a message that the server kept. */
export function describeError(error: unknown): string {
  const { code, cause, rawMessage } = ConnectError.from(error);
  if (code === Code.Unknown && cause instanceof TypeError)
    return "Scribe cannot be reached. Check your connection and try again.";
  if (code === Code.Unauthenticated)
    return "You are signed out. Sign in and try again.";
  const message = inPlainWords(rawMessage);
  const sentence = message.charAt(0).toUpperCase() + message.slice(1);
  return /[.!?]$/.test(sentence)
    ? sentence
    : `${sentence || "The request failed"}.`;
}
