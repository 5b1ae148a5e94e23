import { type ReactNode, useId } from "react";
import { Fields } from "../../forms/action";
import { Button, Dialog } from "../../theme";

interface LineDialogProps {
  title: string;
  verb: string;
  /** Answers false to stay open. */
  submit: (fields: Fields) => boolean | void;
  onClose: () => void;
  moreActions?: ReactNode;
  children: ReactNode;
}

/** A form that changes the draft, and so needs no server. */
export function LineDialog({
  title,
  verb,
  submit,
  onClose,
  moreActions,
  children,
}: LineDialogProps): ReactNode {
  const form = useId();
  return (
    <Dialog
      title={title}
      onClose={onClose}
      actions={
        <>
          {moreActions}
          <Button type="submit" form={form} variant="primary">
            {verb}
          </Button>
        </>
      }
    >
      <form
        id={form}
        className="form"
        onSubmit={(event) => submit(Fields.of(event)) === false || onClose()}
      >
        {children}
      </form>
    </Dialog>
  );
}
