import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { contextsQuery } from "../api/queries";
import { Select } from "../forms/Input";

interface ContextChoice {
  contextId: bigint;
  onContext: (contextId: bigint) => void;
}

export function ContextSelect({
  contextId,
  onContext,
}: ContextChoice): ReactNode {
  const contexts = useQuery(contextsQuery).data ?? [];
  return (
    <Select
      label="Context"
      hint={
        contexts.find(({ id }) => id === contextId)?.description ||
        "The models that find and read the lines."
      }
      options={[
        { id: 0n, label: "The default for these pages" },
        ...contexts.map(({ id, name }) => ({ id, label: name })),
      ]}
      value={String(contextId)}
      onChange={(event) => onContext(BigInt(event.target.value))}
    />
  );
}
