import { Code } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { BookOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../api/clients";
import { hasCode } from "../api/errors";
import { useMember } from "../app/member";
import type { Fields } from "../forms/action";
import { closeDialog, showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { TextArea } from "../forms/Input";
import type { Guidelines } from "../gen/scribe/v1/project_pb";
import { Button, Dialog } from "../theme";
import { guidelinesQuery, GuidelinesText } from "./Guidelines";
import { collectionScope } from "./scope";

interface WriteProps {
  collection: string;
  present?: Guidelines;
}

export function WriteGuidelinesDialog({
  collection,
  present,
}: WriteProps): ReactNode {
  const { name, selection } = collectionScope(collection);
  // What a colleague saved in the meantime. Once it has been shown, the next save replaces it.
  const [theirs, setTheirs] = useState<Guidelines[]>();
  async function submit(fields: Fields): Promise<void> {
    const expectedRevision = (theirs ? theirs[0] : present)?.revision;
    try {
      await api.project.saveGuidelines({
        collection,
        text: fields.text("text"),
        expectedRevision,
      });
    } catch (error) {
      if (hasCode(error, Code.Aborted)) {
        const { guidelines } = await api.project.listGuidelines({ selection });
        setTheirs(guidelines.filter((each) => each.collection === collection));
      }
      throw error;
    }
  }
  return (
    <FormDialog
      title={`Guidelines for ${name}`}
      verb={theirs ? "Save mine instead" : "Save"}
      submit={submit}
    >
      <TextArea
        label="How to transcribe"
        hint="Spelling, abbreviations, what cannot be read. Everyone who corrects these pages can open it in the editor. It is never published."
        name="text"
        rows={12}
        defaultValue={present?.text}
        maxLength={20_000}
      />
      {theirs && <GuidelinesText guidelines={theirs} />}
    </FormDialog>
  );
}

/** Opens the guidelines that hold in a collection. Those who may write them see it before there are any. */
export function GuidelinesButton({
  collection,
}: {
  collection: string;
}): ReactNode {
  const { release } = useMember().rights;
  const { name, selection } = collectionScope(collection);
  const guidelines = useQuery(guidelinesQuery(selection)).data;
  if (!guidelines || !(guidelines.length || release)) return null;
  const present = guidelines.find((each) => each.collection === collection);
  const writing = (
    <WriteGuidelinesDialog collection={collection} present={present} />
  );
  const write = release && (
    <Button onClick={() => showDialog(writing)}>
      {present ? "Edit" : "Add some for this collection"}
    </Button>
  );
  const reading = (
    <Dialog
      title={`Guidelines for ${name}`}
      onClose={closeDialog}
      actions={write}
    >
      <GuidelinesText guidelines={guidelines} />
    </Dialog>
  );
  return (
    <Button
      variant="quiet"
      icon={BookOpen}
      onClick={() => showDialog(guidelines.length ? reading : writing)}
    >
      {guidelines.length ? "Guidelines" : "Write guidelines"}
    </Button>
  );
}
