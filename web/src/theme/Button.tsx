import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
}

export function Button({
  variant = "plain",
  icon: Icon,
  className = "",
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${variant} ${className}`}
      {...rest}
    >
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
  /** The shortcut, for the tooltip. */
  keys?: string;
}

export function IconButton({
  label,
  keys,
  className = "",
  ...rest
}: IconButtonProps): ReactNode {
  const title = keys ? `${label} (${keys})` : label;
  return (
    <Button
      variant="quiet"
      className={`icon ${className}`}
      aria-label={label}
      title={title}
      {...rest}
    />
  );
}
