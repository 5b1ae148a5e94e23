import { Lock, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { TextArea } from "../../forms/Input";
import { randomHex } from "../../state/randomHex";
import { useStore } from "../../state/Store";
import { formatTime, IconButton, Notice } from "../../theme";
import { isComposing } from "../keys";
import { withNotes } from "../model/amending";
import type { Key, Note } from "../model/annotation";
import { asOneLine } from "../model/words";
import type { Session } from "../session/Session";
import { LineDialog } from "./LineDialog";

export function NotesDialog({
  session,
  line,
  author,
  onClose,
}: {
  session: Session;
  line: Key;
  author: string;
  onClose: () => void;
}): ReactNode {
  const notes = useStore(session, () => session.lineAt(line)?.notes);
  const [text, setText] = useState("");
  const [reworded, setReworded] = useState<Note>();
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), [reworded, notes?.length]);
  const { edit } = session.rights;

  function replace(old: Note | undefined, ...fresh: Note[]): boolean {
    return session.changeLine(line, (entry) =>
      withNotes(entry, [
        ...entry.notes.filter(({ id }) => id !== old?.id),
        ...fresh,
      ]),
    );
  }

  function submit(): boolean {
    const written = text.split("\n").map(asOneLine).join("\n").trim();
    if (!written || written === reworded?.text) return true;
    return replace(reworded, {
      id: randomHex(),
      text: written,
      author: Array.from(author).slice(0, 200).join("") || undefined,
      created: new Date().toISOString(),
    });
  }

  return (
    <LineDialog
      title="Private notes"
      verb={text.trim() ? "Keep the note" : "Done"}
      submit={submit}
      onClose={onClose}
    >
      <p className="privacy">
        <Lock aria-hidden /> Only those who can open this page in Scribe see its
        notes. They are never published, and only the IIIF export has them.
      </p>
      {!notes && (
        <Notice tone="warning">
          Someone has removed this line. Copy your note before you close this.
        </Notice>
      )}
      {notes?.map((note) => (
        <div key={note.id} className="kept-note">
          <div>
            <small className="muted">
              <bdi>{note.author}</bdi>
              {note.author && " · "}
              {note.created &&
                !Number.isNaN(Date.parse(note.created)) &&
                formatTime(note.created)}
            </small>
            <p dir="auto">{note.text}</p>
          </div>
          {edit && (
            <IconButton
              icon={Pencil}
              label="Reword the note"
              onClick={() => (setReworded(note), setText(note.text))}
            />
          )}
          {edit && (
            <IconButton
              icon={Trash2}
              label="Delete the note"
              onClick={() => replace(note)}
            />
          )}
        </div>
      ))}
      {edit && (
        <TextArea
          ref={field}
          label={reworded ? "New wording" : "New note"}
          hint="Enter keeps it. Shift+Enter begins another line."
          maxLength={4000}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (
              event.key !== "Enter" ||
              event.shiftKey ||
              isComposing(event.nativeEvent)
            )
              return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
      )}
    </LineDialog>
  );
}
