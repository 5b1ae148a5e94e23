import {
  CircleAlert,
  CircleCheck,
  Info,
  LoaderCircle,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";

const ICONS = {
  info: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

export type Tone = keyof typeof ICONS;

interface NoticeProps {
  tone: Tone;
  /** Replaces the icon with a spinner. */
  busy?: boolean;
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({
  tone,
  busy,
  actions,
  children,
}: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      className={`notice ${tone}`}
      role={tone === "danger" ? "alert" : "status"}
    >
      {busy ? <Spinner /> : <Icon aria-hidden />}
      <div className="message">{children}</div>
      {actions}
    </div>
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="spin" aria-hidden />;
}
