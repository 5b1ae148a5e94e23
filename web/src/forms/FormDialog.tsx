import { type ReactNode, useEffect, useId, useRef } from "react";
import { Button, Dialog, Spinner } from "../theme";
import { Fields, useAction } from "./action";
import { continueInBackground } from "./background";
import { closeDialog } from "./dialogs";
import { Failure } from "./Loaded";

interface FormProps<Result> {
  /** What to call the action if it outlives its dialog. By default, the verb. */
  title?: string;
  /** The label of the main button. */
  verb: string;
  danger?: boolean;
  /**
   * Promises that `submit` leaves nothing done once its signal is aborted. A change that has been sent is made whether
   * or not the browser waits for it, so without this the form says that it cannot be cancelled.
   */
  cancellable?: boolean;
  submit: (fields: Fields, signal: AbortSignal) => Promise<Result>;
  /** By default it closes the dialog. Once that has been hidden, it runs only when the person asks for the result. */
  onDone?: (result: Result) => void;
  children: ReactNode;
}

/** The body and the buttons of a dialog that asks, calls the server, and shows a refusal beside what was typed. */
export function DialogForm<Result>({
  verb,
  title = verb,
  danger,
  cancellable,
  submit,
  onDone,
  children,
}: FormProps<Result>): ReactNode {
  /** Set while the action runs. */
  const onLeaving = useRef<() => void>(undefined);
  useEffect(() => () => onLeaving.current?.(), []);
  const { mutate, isPending, error } = useAction((fields: Fields) => {
    const stop = new AbortController();
    const running = submit(fields, stop.signal);
    onLeaving.current = cancellable
      ? () => stop.abort()
      : // An action that ends by showing another dialog has settled by then.
        () =>
          setTimeout(
            () =>
              onLeaving.current && continueInBackground(title, running, onDone),
          );
    return running.finally(() => (onLeaving.current = undefined));
  });
  const id = useId();
  const isPastCancelling = isPending && !cancellable;
  return (
    <>
      <form
        id={id}
        className="form"
        onSubmit={(event) => {
          const fields = Fields.of(event);
          if (!isPending)
            mutate(fields, {
              onSuccess: (result) => (onDone ?? closeDialog)(result),
            });
        }}
      >
        {children}
        <Failure error={error} />
      </form>
      <div className="actions">
        {isPastCancelling && (
          <p className="past-cancelling muted">
            Begun, and cannot be cancelled
          </p>
        )}
        <Button onClick={closeDialog}>
          {isPastCancelling ? "Hide" : "Cancel"}
        </Button>
        <Button
          type="submit"
          form={id}
          variant={danger ? "danger" : "primary"}
          aria-busy={isPending}
        >
          {isPending && <Spinner />}
          {verb}
        </Button>
      </div>
    </>
  );
}

export function FormDialog<Result>(
  form: { title: string } & FormProps<Result>,
): ReactNode {
  return (
    <Dialog title={form.title} onClose={closeDialog}>
      <DialogForm {...form} />
    </Dialog>
  );
}
