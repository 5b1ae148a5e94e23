import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeError } from "../api/errors";
import { Fields } from "../forms/action";
import { Failure } from "../forms/Loaded";
import { Button, Spinner } from "../theme";
import "./signin.css";

export function Card({
  title,
  children,
}: {
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <main className="entrance">
      <title>{`${title} · Scribe`}</title>
      <p className="brand">
        <img src="/favicon.svg" alt="" />
        Scribe
      </p>
      <div className="card">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

export function DeadLink({ error }: { error: unknown }): ReactNode {
  return (
    <Card title="This link no longer works">
      <p className="muted">{describeError(error)}</p>
      <Link className="button" href="/sign-in">
        Go to sign-in
      </Link>
    </Card>
  );
}

interface EntryFormProps {
  verb: string;
  /** Where to go, once `submit` has got the session cookie. */
  next: string;
  submit: (fields: Fields) => Promise<unknown>;
  children: ReactNode;
}

export function EntryForm({
  verb,
  next,
  submit,
  children,
}: EntryFormProps): ReactNode {
  // A full load, so that nothing of an earlier person's stays in memory.
  const { mutate, error, isPending, isSuccess } = useMutation({
    mutationFn: submit,
    onSuccess: () => location.replace(next),
  });
  return (
    <form className="form" onSubmit={(event) => mutate(Fields.of(event))}>
      {children}
      <Failure error={error} />
      <Button type="submit" variant="primary" disabled={isPending || isSuccess}>
        {isPending && <Spinner />}
        {verb}
      </Button>
    </form>
  );
}
