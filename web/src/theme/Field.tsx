import type { ComponentProps, ReactNode } from "react";

/** Labels the one control inside it, which takes the class `input`. */
export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <label className="field">
      <span className="label">{label}</span>
      {children}
      {hint && <span className="hint">{hint}</span>}
    </label>
  );
}

export function Check({
  label,
  hint,
  ...rest
}: { label: string; hint?: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="option">
      <input type="checkbox" {...rest} />
      <span>{label}</span>
      {hint && <span className="hint">{hint}</span>}
    </label>
  );
}
