import type { ComponentProps, ReactNode } from "react";
import { Field } from "../theme";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

export function Input({
  label,
  hint,
  ...rest
}: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <input className="input" autoComplete="off" {...rest} />
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  ...rest
}: Labelled & ComponentProps<"textarea">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <textarea className="input" dir="auto" rows={3} {...rest} />
    </Field>
  );
}

export function Select({
  label,
  hint,
  options,
  ...rest
}: Labelled &
  ComponentProps<"select"> & {
    options: { id: string | bigint; label: string }[];
  }): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <select className="input" {...rest}>
        {options.map((option) => (
          <option key={option.id} value={String(option.id)}>
            {option.label}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function NewPassword({ label }: { label: string }): ReactNode {
  return (
    <Input
      label={label}
      hint="At least 12 characters."
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={12}
      maxLength={256}
      required
    />
  );
}
