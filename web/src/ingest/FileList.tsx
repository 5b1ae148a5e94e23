import type { ReactNode } from "react";

interface Listed {
  name: string;
  detail?: string;
  problem?: string;
}

export function FileList({
  label,
  files,
  numbered,
}: {
  label: string;
  files: Listed[];
  numbered?: boolean;
}): ReactNode {
  return (
    <ol className="file-list" aria-label={label} tabIndex={0}>
      {files.map(({ name, detail, problem }, at) => (
        <li key={at}>
          {numbered && (
            <span className="number muted" aria-hidden>
              {at + 1}
            </span>
          )}
          <bdi className="truncate">{name}</bdi>
          {detail && <span className="muted">{detail}</span>}
          {problem && <span className="problem">{problem}</span>}
        </li>
      ))}
    </ol>
  );
}
