import type { ReactNode } from "react";
import { ROLES } from "../api/roles";
import { Select } from "../forms/Input";

const OPTIONS = Object.entries(ROLES).map(([id, purpose]) => ({
  id,
  label: `${id}: ${purpose.replace(/^./, (first) => first.toLowerCase())}`,
}));

export function RoleSelect({
  initial,
}: {
  initial: keyof typeof ROLES;
}): ReactNode {
  return (
    <Select label="Role" name="role" options={OPTIONS} defaultValue={initial} />
  );
}
