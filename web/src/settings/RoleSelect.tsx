import type { ReactNode } from "react";
import { ROLES } from "../api/roles";
import { Select } from "../forms/Input";

const OPTIONS = Array.from(ROLES, ([id, purpose]) => ({
  id,
  label: `${id}: ${purpose}`,
}));

export function RoleSelect({ initial }: { initial: string }): ReactNode {
  return (
    <Select label="Role" name="role" options={OPTIONS} defaultValue={initial} />
  );
}
