import type { ReactNode } from "react";

/** A whole screen that only says why there is nothing else on it. Its children are the ways onward. */
export function Blank({
  title,
  text,
  children,
}: {
  title: string;
  text: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <main className="blank">
      <h1>{title}</h1>
      <p className="muted">{text}</p>
      <div className="choices">{children}</div>
    </main>
  );
}
