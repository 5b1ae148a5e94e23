import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { TEXT_FORMATS } from "../../api/items";
import { AnnotationExportFormat as Format } from "../../gen/scribe/v1/annotation_pb";
import { useStore } from "../../state/Store";
import { MenuItem } from "../../theme";
import { tablesOf } from "../model/cells";
import { exportPage } from "../session/operations";
import type { Session } from "../session/Session";

/** The reading text is offered for a page with marks, and spreadsheets for one with a table. */
export function Downloads({ session }: { session: Session }): ReactNode {
  const hasMarks = useStore(session, ({ lines }) =>
    lines.some(({ marks }) => marks.length),
  );
  const hasTable = useStore(
    session.page,
    ({ draft }) => tablesOf(draft.entries).length > 0,
  );
  const item = (
    name: string,
    format: Format,
    readingText = false,
  ): ReactNode => (
    <MenuItem
      key={name}
      icon={Download}
      onSelect={() => exportPage(session, format, readingText)}
    >
      Download {name}
    </MenuItem>
  );
  return (
    <>
      {TEXT_FORMATS.map(([name, format]) => item(name, format))}
      {item("TEI", Format.TEI)}
      {hasMarks && item("the reading text", Format.PLAIN_TEXT, true)}
      {hasTable && item("tables as CSV", Format.CSV)}
      {hasTable && item("tables for Excel", Format.XLSX)}
    </>
  );
}
