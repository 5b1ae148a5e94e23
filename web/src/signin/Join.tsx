import { Code } from "@connectrpc/connect";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { hasCode } from "../api/errors";
import { signInLink, workspaceLink } from "../api/links";
import { meQuery, queryClient } from "../api/queries";
import { purposeOf } from "../api/roles";
import { account, type Methods, methodsQuery } from "../api/signin";
import { Input, NewPassword } from "../forms/Input";
import { Failure, Loaded } from "../forms/Loaded";
import { Button } from "../theme";
import { Card, DeadLink, EntryForm } from "./Card";

interface Way {
  token: string;
  /** The workspace's library. */
  next: string;
}

function SignedIn({ token, next, email }: Way & { email: string }): ReactNode {
  const leave = useMutation({
    mutationFn: account.signOut,
    onSuccess: () => location.reload(),
  });
  return (
    <>
      <EntryForm verb="Join" next={next} submit={() => account.join(token)}>
        <p>
          You are signed in as <strong>{email}</strong>.
        </p>
      </EntryForm>
      <Button variant="quiet" onClick={() => leave.mutate()}>
        Sign out, to join as someone else
      </Button>
      <Failure error={leave.error} />
    </>
  );
}

function Newcomer({
  token,
  next,
  methods: { passwords, providers },
}: Way & { methods: Methods }): ReactNode {
  return (
    <>
      {providers.map(({ name, label, url }) => (
        <a
          key={name}
          className="button"
          href={`${url}?${new URLSearchParams({ next, join: token })}`}
        >
          Join with {label}
        </a>
      ))}
      {passwords && providers.length > 0 && <p className="or muted">or</p>}
      {passwords && (
        <>
          <EntryForm
            verb="Create an account and join"
            next={next}
            submit={(fields) =>
              account.signUp({
                token,
                email: fields.text("email"),
                name: fields.text("name"),
                password: fields.exact("password"),
              })
            }
          >
            <Input
              label="Email"
              name="email"
              type="email"
              autoComplete="username"
              maxLength={254}
              required
            />
            <Input
              label="Name"
              hint="Shown beside your corrections."
              name="name"
              autoComplete="name"
              maxLength={255}
              required
            />
            <NewPassword label="Password" />
          </EntryForm>
          <p className="aside muted">
            Have an account? <Link href={signInLink()}>Sign in first</Link>.
          </p>
        </>
      )}
    </>
  );
}

export default function Join(): ReactNode {
  const token = useSearchParams()[0].get("token") ?? "";
  const query = useQuery({
    queryKey: ["invitation", token],
    queryFn: async () => ({
      invitation: await account.describeJoinLink(token),
      methods: await queryClient.fetchQuery(methodsQuery),
      me: await queryClient.fetchQuery(meQuery),
    }),
    staleTime: Infinity,
  });
  if (hasCode(query.error, Code.NotFound))
    return <DeadLink error={query.error} />;
  return (
    <Card title={`Join ${query.data?.invitation.workspace ?? "a workspace"}`}>
      <Loaded query={query}>
        {({ invitation: { invitedBy, role, workspaceId }, methods, me }) => {
          const way = { token, next: workspaceLink(BigInt(workspaceId)) };
          return (
            <>
              <p className="muted">
                <bdi>{invitedBy}</bdi> invites you as someone who{" "}
                {purposeOf(role)}.
              </p>
              {me.authType === "session" && me.user ? (
                <SignedIn {...way} email={me.user.email} />
              ) : (
                <Newcomer {...way} methods={methods} />
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
