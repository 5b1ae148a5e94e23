import type { ReactNode } from "react";
import { inPlainWords } from "../api/wording";

/** What the server remarked on work that it did all the same. */
export function Warnings({ warnings }: { warnings: string[] }): ReactNode {
  return (
    warnings.length > 0 && (
      <ul className="warnings" tabIndex={0} aria-label="Warnings">
        {[...new Set(warnings)].map((warning) => (
          <li key={warning}>{inPlainWords(warning)}</li>
        ))}
      </ul>
    )
  );
}
