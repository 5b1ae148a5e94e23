import { type ReactNode, useId, useState } from "react";
import { Button, Dialog, Field } from "../../theme";
import type { Key } from "../model/annotation";
import { changed, withWord } from "../model/edits";
import type { Box } from "../model/geometry";
import { asOneLine } from "../model/words";
import type { Session } from "../session/Session";

/** A word cannot be saved without its text, so a drawn box waits here for it. */
export function WordDialog({
  session,
  line,
  box,
  onClose,
}: {
  session: Session;
  line: Key;
  box: Box;
  onClose: () => void;
}): ReactNode {
  const [text, setText] = useState("");
  const form = useId();
  const word = asOneLine(text).trim();
  return (
    <Dialog
      title="Add a word"
      onClose={onClose}
      actions={
        <Button type="submit" form={form} variant="primary" disabled={!word}>
          Add
        </Button>
      }
    >
      <form
        id={form}
        onSubmit={(event) => {
          event.preventDefault();
          session.edit(
            changed(session.entries, line, (old) =>
              withWord(old, box, word, session.canvas),
            ),
          );
          onClose();
        }}
      >
        <Field label="Text of the word">
          <input
            className="input"
            dir="auto"
            spellCheck={false}
            autoCapitalize="off"
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </Field>
      </form>
    </Dialog>
  );
}
