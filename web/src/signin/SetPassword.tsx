import { Code } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { hasCode } from "../api/errors";
import { queryClient } from "../api/queries";
import { account, methodsQuery } from "../api/signin";
import { Input, NewPassword } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import { Card, DeadLink, EntryForm } from "./Card";

export default function SetPassword(): ReactNode {
  const token = useSearchParams()[0].get("token") ?? "";
  const link = useQuery({
    queryKey: ["link", token],
    queryFn: async () => ({
      ...(await account.describeLink(token)),
      ...(await queryClient.fetchQuery(methodsQuery)),
    }),
    staleTime: Infinity,
  });
  if (hasCode(link.error, Code.NotFound))
    return <DeadLink error={link.error} />;
  const first = link.data?.purpose === "first_admin";
  return (
    <Card title={first ? "Welcome to Scribe" : "Set your password"}>
      <Loaded query={link}>
        {({ email, name, passwords }) => (
          <EntryForm
            verb={first ? "Create the account" : "Set password and sign in"}
            next="/"
            submit={(fields) =>
              account.setPassword({
                token,
                email: fields.text("email"),
                name: fields.text("name"),
                password: fields.exact("password"),
              })
            }
          >
            {first && (
              <p className="muted">
                This first account is the administrator of the whole
                installation.
              </p>
            )}
            <Input
              label="Email"
              name="email"
              type="email"
              autoComplete="username"
              defaultValue={email}
              readOnly={!first}
              autoFocus={first}
              required
            />
            <Input
              label="Name"
              hint="Shown beside your corrections."
              name="name"
              autoComplete="name"
              defaultValue={name === email ? "" : name}
              autoFocus={!first}
              maxLength={255}
            />
            {passwords && <NewPassword label="Password" />}
          </EntryForm>
        )}
      </Loaded>
    </Card>
  );
}
