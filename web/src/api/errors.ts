import { Code, ConnectError } from "@connectrpc/connect";

export function hasCode(error: unknown, code: Code): boolean {
  return ConnectError.from(error).code === code;
}

/** The request got no answer from Scribe: the network, a proxy or the server is down. */
export function isUnreachable(error: unknown): boolean {
  const { code, cause } = ConnectError.from(error);
  return (
    code === Code.Unavailable ||
    code === Code.DeadlineExceeded ||
    (code === Code.Unknown && cause instanceof TypeError)
  );
}

/** A sentence for the person. The server words its own refusals. */
export function describeError(error: unknown): string {
  const { code, cause, rawMessage } = ConnectError.from(error);
  if (code === Code.Unknown && cause instanceof TypeError)
    return "Scribe cannot be reached. Check your connection and try again.";
  if (code === Code.Unauthenticated)
    return "You are signed out. Sign in and try again.";
  const sentence = rawMessage.charAt(0).toUpperCase() + rawMessage.slice(1);
  return /[.!?]$/.test(sentence)
    ? sentence
    : `${sentence || "The request failed"}.`;
}
