import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Button, IconButton } from "../theme";

interface SectionProps {
  title: string;
  about: string;
  /** The button that adds a row, for those who may. */
  add?: false | { label: string; dialog: ReactNode };
  /** A lesser button beside it. */
  other?: ReactNode;
  children: ReactNode;
}

export function Section({
  title,
  about,
  add,
  other,
  children,
}: SectionProps): ReactNode {
  return (
    <section className="section" aria-label={title}>
      <div className="masthead">
        <div>
          <h2>{title}</h2>
          <p>{about}</p>
        </div>
        {other}
        {add && (
          <Button
            variant="primary"
            icon={Plus}
            onClick={() => showDialog(add.dialog)}
          >
            {add.label}
          </Button>
        )}
      </div>
      {children}
    </section>
  );
}

/** Its children are the rows. Each ends with a cell for its buttons, which `columns` does not name. */
export function Table({
  columns,
  empty,
  children,
}: {
  columns: string[];
  empty?: string;
  children: ReactNode[];
}): ReactNode {
  if (!children.length) return <p className="panel none muted">{empty}</p>;
  return (
    <div className="panel">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
            <th>
              <span className="visually-hidden">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

interface RemoveProps {
  verb: string;
  name: string;
  remove: () => Promise<unknown>;
  /** What follows from it. */
  children: ReactNode;
}

export function Remove({
  verb,
  name,
  remove,
  children,
}: RemoveProps): ReactNode {
  const dialog = (
    <FormDialog title={`${verb} ${name}?`} verb={verb} danger submit={remove}>
      <p>{children}</p>
    </FormDialog>
  );
  return (
    <IconButton
      icon={Trash2}
      label={`${verb} ${name}`}
      onClick={() => showDialog(dialog)}
    />
  );
}
