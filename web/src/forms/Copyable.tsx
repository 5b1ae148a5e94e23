import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "../theme";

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
