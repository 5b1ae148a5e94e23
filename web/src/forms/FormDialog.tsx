import { type ReactNode, useId } from "react";
import { Button, Dialog, Spinner } from "../theme";
import { Fields, useAction } from "./action";
import { closeDialog } from "./dialogs";
import { Failure } from "./Loaded";

interface FormProps<Result> {
  /** The label of the main button. */
  verb: string;
  danger?: boolean;
  submit: (fields: Fields) => Promise<Result>;
  /** Runs only if the form is still on screen. By default it closes the dialog. */
  onDone?: (result: Result) => void;
  children: ReactNode;
}

/** The body and the buttons of a dialog that asks, calls the server, and shows a refusal beside what was typed. */
export function DialogForm<Result>({
  verb,
  danger,
  submit,
  onDone = closeDialog,
  children,
}: FormProps<Result>): ReactNode {
  const { mutate, isPending, error } = useAction(submit);
  const id = useId();
  return (
    <>
      <form
        id={id}
        className="form"
        onSubmit={(event) => {
          const fields = Fields.of(event);
          if (!isPending) mutate(fields, { onSuccess: onDone });
        }}
      >
        {children}
        <Failure error={error} />
      </form>
      <div className="actions">
        <Button onClick={closeDialog}>Cancel</Button>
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

export function FormDialog<Result>({
  title,
  ...form
}: { title: string } & FormProps<Result>): ReactNode {
  return (
    <Dialog title={title} onClose={closeDialog}>
      <DialogForm {...form} />
    </Dialog>
  );
}
