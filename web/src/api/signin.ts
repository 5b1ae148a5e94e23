/** The endpoints that give and take the session cookie. They are plain JSON, and fail as the RPCs do. */
import { Code, ConnectError } from "@connectrpc/connect";
import { codeFromString } from "@connectrpc/connect/protocol-connect";
import { queryOptions } from "@tanstack/react-query";

export interface Methods {
  passwords: boolean;
  providers: { name: string; label: string; url: string; linked: boolean }[];
  hasPassword: boolean;
}

export interface PasswordLink {
  purpose: "first_admin" | "set_password";
  email: string;
  name: string;
}

export interface Invitation {
  workspaceId: string;
  workspace: string;
  role: string;
  invitedBy: string;
}

const TIMEOUT_MS = 60_000;

async function call<Answer = undefined>(
  path: string,
  body?: object,
): Promise<Answer> {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, {
    ...post,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer: unknown = await response.json().catch(() => undefined);
  if (response.ok) return answer as Answer;
  const { code = "", message = `the server answered ${response.status}` } =
    (answer ?? {}) as { code?: string; message?: string };
  // Here a 401 is about what was typed, and its own words say so better than "you are signed out".
  throw new ConnectError(
    message,
    response.status === 401 ? Code.PermissionDenied : codeFromString(code),
  );
}

export const methodsQuery = queryOptions({
  queryKey: ["sign-in methods"],
  queryFn: () => call<Methods>("/auth/methods"),
});

export const account = {
  signIn: (email: string, password: string) =>
    call("/auth/sign-in", { email, password }),
  signOut: () => call("/logout", {}),
  describeLink: (token: string) => call<PasswordLink>("/auth/link", { token }),
  setPassword: (form: {
    token: string;
    password: string;
    name: string;
    email: string;
  }) => call("/auth/set-password", form),
  describeJoinLink: (token: string) =>
    call<Invitation>("/auth/join-link", { token }),
  join: (token: string) => call<Invitation>("/auth/join", { token }),
  signUp: (form: {
    token: string;
    password: string;
    name: string;
    email: string;
  }) => call<Invitation>("/auth/sign-up", form),
  changePassword: (currentPassword: string, password: string) =>
    call("/auth/change-password", { currentPassword, password }),
  issueLink: (email: string) =>
    call<{ url: string; expiresAt: string }>("/auth/password-links", { email }),
  linkProvider: (url: string, next: string) =>
    call<{ url: string }>(`${url}?${new URLSearchParams({ next })}`, {}),
};
