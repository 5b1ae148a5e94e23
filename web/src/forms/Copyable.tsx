import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button, Dialog } from "../theme";
import { closeDialog } from "./dialogs";

export function Copyable({
  label,
  value,
}: {
  label: string;
  value: string;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);

  // Plain HTTP has no clipboard API. The text is then left selected.
  function copy(): void {
    input.current?.select();
    navigator.clipboard?.writeText(value).then(
      () => setCopied(true),
      () => undefined,
    );
  }

  return (
    <div className="copyable">
      <input
        ref={input}
        className="input"
        aria-label={label}
        readOnly
        value={value}
        onFocus={(event) => event.target.select()}
      />
      <Button icon={copied ? Check : Copy} onClick={copy}>
        {copied ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}

/** For a key, link or secret that the server will never show again. */
export function ShownOnce({
  title,
  value,
  children,
}: {
  title: string;
  value: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Dialog
      title={title}
      onClose={closeDialog}
      actions={
        <Button variant="primary" onClick={closeDialog}>
          Done
        </Button>
      }
    >
      <p>{children} Copy it now: it is not shown again.</p>
      <Copyable label={title} value={value} />
    </Dialog>
  );
}
