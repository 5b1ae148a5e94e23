import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { account, methodsQuery } from "../api/signin";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Input, NewPassword } from "../forms/Input";
import { Failure, Loaded } from "../forms/Loaded";
import { Button } from "../theme";
import { Section } from "./Section";

function ChangePassword(): ReactNode {
  return (
    <FormDialog
      title="Change your password"
      verb="Change"
      submit={(fields) =>
        account.changePassword(
          fields.exact("current"),
          fields.exact("password"),
        )
      }
    >
      <Input
        label="Current password"
        name="current"
        type="password"
        autoComplete="current-password"
        required
      />
      <NewPassword label="New password" />
      <p className="muted">This signs you out of every other browser.</p>
    </FormDialog>
  );
}

export function Account(): ReactNode {
  const { user } = useMember();
  const link = useMutation({
    mutationFn: (url: string) => account.linkProvider(url, location.pathname),
    onSuccess: ({ url }) => location.assign(url),
  });
  return (
    <Section title="Your account" about="It is the same in every workspace.">
      <Failure error={link.error} />
      <Loaded query={useQuery(methodsQuery)}>
        {({ passwords, hasPassword, providers }) => (
          <div className="panel">
            <div className="entry">
              <div>
                <strong>
                  <bdi>{user.name}</bdi>
                </strong>
                <small>{user.email}</small>
              </div>
              {user.isAdmin && (
                <span className="badge info">System administrator</span>
              )}
            </div>
            {passwords && (
              <div className="entry">
                <strong>Password</strong>
                {hasPassword ? (
                  <Button onClick={() => showDialog(<ChangePassword />)}>
                    Change password
                  </Button>
                ) : (
                  <span className="muted">
                    Ask a system administrator for a link to set one.
                  </span>
                )}
              </div>
            )}
            {providers.map(({ name, label, url, linked }) => (
              <div key={name} className="entry">
                <strong>{label}</strong>
                {linked ? (
                  <span className="badge success">Linked</span>
                ) : (
                  <Button onClick={() => link.mutate(url)}>Link {label}</Button>
                )}
              </div>
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
