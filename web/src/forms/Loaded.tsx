import type { ReactNode } from "react";
import { describeError } from "../api/errors";
import { Button, Notice, Spinner } from "../theme";

export function Failure({
  error,
  retry,
}: {
  error: unknown;
  retry?: () => unknown;
}): ReactNode {
  return error ? (
    <Notice
      tone="danger"
      actions={retry && <Button onClick={() => retry()}>Try again</Button>}
    >
      {describeError(error)}
    </Notice>
  ) : null;
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Draws a query's answer once it is there. If reading it again fails, the last answer stays under the failure. */
export function Loaded<Data>({
  query: { data, error, refetch },
  children,
}: LoadedProps<Data>): ReactNode {
  return (
    <>
      <Failure error={error} retry={refetch} />
      {data === undefined
        ? !error && (
            <p className="loading muted" aria-busy>
              <Spinner /> Loading
            </p>
          )
        : children(data)}
    </>
  );
}
