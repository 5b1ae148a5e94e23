import { type ReactNode, useState } from "react";
import { Input, Select } from "../../forms/Input";
import { withKind } from "../model/amending";
import type { Key } from "../model/annotation";
import { nameOfKind } from "../model/describing";
import { linesOf } from "../model/page";
import { asOneLine } from "../model/words";
import type { Session } from "../session/Session";
import { LineDialog } from "./LineDialog";

/** SegmOnto's. */
const LINE_TYPES = [
  "HeadingLine",
  "InterlinearLine",
  "DropCapitalLine",
  "MusicLine",
];
const OTHER = " ";

export function LineTypeDialog({
  session,
  line,
  onClose,
}: {
  session: Session;
  line: Key;
  onClose: () => void;
}): ReactNode {
  const [chosen, setChosen] = useState(session.lineAt(line)?.kind ?? "");
  const kinds = new Set([
    ...LINE_TYPES,
    ...linesOf(session.entries).flatMap(({ kind }) => kind || []),
  ]);
  return (
    <LineDialog
      title="Type of line"
      verb="Set the type"
      onClose={onClose}
      submit={(fields) =>
        void session.changeLine(line, (old) =>
          withKind(
            old,
            (chosen === OTHER ? asOneLine(fields.text("other")) : chosen) ||
              undefined,
          ),
        )
      }
    >
      <Select
        label="Type"
        options={[
          { id: "", label: "Ordinary" },
          ...Array.from(kinds, (id) => ({ id, label: nameOfKind(id) })),
          { id: OTHER, label: "Another…" },
        ]}
        value={chosen}
        onChange={(event) => setChosen(event.target.value)}
      />
      {chosen === OTHER && (
        <Input label="Name of the type" name="other" maxLength={64} required />
      )}
    </LineDialog>
  );
}
