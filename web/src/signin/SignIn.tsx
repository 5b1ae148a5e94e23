import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { account, methodsQuery } from "../api/signin";
import { Input } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import { Notice } from "../theme";
import { Card, EntryForm } from "./Card";
import { ownPath } from "./next";

/** Keeps where the person was going, since a refusal comes back without it. */
const NEXT = "scribe.signInNext";

/** By the `error` with which the server sends a browser back here. */
const REFUSALS = new Map([
  [
    "expired",
    "That sign-in took too long, or began in another browser. Try again.",
  ],
  ["denied", "The sign-in was called off."],
  [
    "provider",
    "The sign-in provider is not answering. Try again later, or tell your administrator.",
  ],
  ["unverified", "The provider did not confirm your email address."],
  [
    "not_invited",
    "Your email address has not been added to any workspace. Ask an admin to add it.",
  ],
  [
    "link_first",
    "Your email address already has an account. Sign in the way you did before, then link this provider under Settings.",
  ],
  [
    "already_linked",
    "That account is linked to someone else, or you have already linked another one from this provider.",
  ],
  ["disabled", "Your account is disabled. Ask your administrator."],
  [
    "review_link",
    "That review link has been used or has expired. Ask for a new one.",
  ],
]);

export default function SignIn(): ReactNode {
  const [query] = useSearchParams();
  const refusal = REFUSALS.get(query.get("error") ?? "");
  const next = ownPath(
    query.get("next") ?? (refusal ? sessionStorage.getItem(NEXT) : null),
    location.origin,
  );
  return (
    <Card title="Sign in">
      {refusal && <Notice tone="danger">{refusal}</Notice>}
      <Loaded query={useQuery(methodsQuery)}>
        {({ passwords, providers }) => (
          <>
            {providers.map(({ name, label, url }) => (
              <a
                key={name}
                className="button"
                href={`${url}?${new URLSearchParams({ next })}`}
                onClick={() => sessionStorage.setItem(NEXT, next)}
              >
                Continue with {label}
              </a>
            ))}
            {passwords && providers.length > 0 && (
              <p className="or muted">or</p>
            )}
            {passwords && (
              <>
                <EntryForm
                  verb="Sign in"
                  next={next}
                  submit={(fields) =>
                    account.signIn(
                      fields.text("email"),
                      fields.exact("password"),
                    )
                  }
                >
                  <Input
                    label="Email"
                    name="email"
                    type="email"
                    autoComplete="username"
                    autoFocus
                    required
                  />
                  <Input
                    label="Password"
                    name="password"
                    type="password"
                    autoComplete="current-password"
                    required
                  />
                </EntryForm>
                <p className="aside muted">
                  No password, or forgotten it? Your administrator can give you
                  a link to set one.
                </p>
              </>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
