import type { ReactNode } from "react";

export default function EditorRoute(): ReactNode {
  return <main />;
}
