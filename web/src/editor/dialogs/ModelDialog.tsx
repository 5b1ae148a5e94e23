import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { contextsQuery, stillThere } from "../../api/queries";
import { Button, count, Dialog, Field, Notice } from "../../theme";
import { isTouched } from "../model/draft";
import { linesOf } from "../model/page";
import { reprocess, transcribeLayout } from "../session/operations";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";

interface ModelDialogProps {
  session: Session;
  /** Reprocessing finds the lines again. Otherwise the lines stay as they are. */
  reprocessing: boolean;
  contextName?: string;
  /** Whether people may have worked on the page, if only on its layout or before its import. */
  corrected: boolean;
  onClose: () => void;
}

export function ModelDialog({
  session,
  reprocessing,
  contextName,
  corrected,
  onClose,
}: ModelDialogProps): ReactNode {
  // Someone who came by a review link may not list contexts, and gets the page's own.
  const contexts = useQuery(contextsQuery).data ?? [];
  const [picked, setPicked] = useState<bigint>();
  const { draft, savedHere } = useStore(session.page, (state) => state);
  const contextId =
    picked ??
    contexts.find(({ name }) => name === contextName)?.id ??
    stillThere(session.contextId, contexts);
  const context = contexts.find(({ id }) => id === contextId);
  const lines = linesOf(draft.entries);
  const touched = lines.filter((line) =>
    isTouched(line, draft.base.entries),
  ).length;
  const loses =
    reprocessing &&
    lines.length > 0 &&
    (touched > 0 || corrected || savedHere || session.page.hasWork);

  function start(): void {
    onClose();
    void (reprocessing ? reprocess : transcribeLayout)(session, contextId);
  }

  return (
    <Dialog
      title={
        reprocessing
          ? "Reprocess the page"
          : lines.length
            ? "Transcribe this layout"
            : "Transcribe the page"
      }
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant={loses ? "danger" : "primary"} onClick={start}>
            {loses
              ? "Replace the corrections"
              : reprocessing
                ? "Reprocess"
                : "Transcribe"}
          </Button>
        </>
      }
    >
      <p>
        {reprocessing || !lines.length
          ? "A model finds the lines and reads them."
          : "A model reads the lines as they are drawn now. Lines that a person wrote are left alone."}
      </p>
      <Field label="Context" hint={context?.description}>
        <select
          className="input"
          value={String(contextId)}
          onChange={(event) => setPicked(BigInt(event.target.value))}
        >
          <option value="0">Chosen by the workspace’s rules</option>
          {contextId > 0n && !context && (
            <option value={String(contextId)}>The page’s own</option>
          )}
          {contexts.map(({ id, name }) => (
            <option key={id} value={String(id)}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      {loses && (
        <Notice tone="warning">
          This replaces{" "}
          {touched
            ? `${count(touched, "line")} that people corrected, and any`
            : "people’s"}{" "}
          changes to the layout. The present text stays in the history.
        </Notice>
      )}
    </Dialog>
  );
}
