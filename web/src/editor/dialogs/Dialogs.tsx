import type { ReactNode } from "react";
import { mayHoldWork } from "../../api/items";
import { ItemAsOpened } from "../../project/ItemAsOpened";
import { useStore } from "../../state/Store";
import type { OpenPage } from "../session/open";
import { CarryDialog } from "./CarryDialog";
import { DirectionDialog } from "./DirectionDialog";
import { HistoryDialog } from "./HistoryDialog";
import { KeysDialog } from "./KeysDialog";
import { LineTypeDialog } from "./LineTypeDialog";
import { MarkDialog } from "./MarkDialog";
import { ModelDialog } from "./ModelDialog";
import { NotesDialog } from "./NotesDialog";
import { WordDialog } from "./WordDialog";

export function Dialogs({ session, inItem, me }: OpenPage): ReactNode {
  const { image } = inItem;
  const dialog = useStore(session, (view) => view.dialog);
  const onClose = (): void => session.set({ dialog: undefined });
  switch (dialog?.name) {
    case undefined:
      return null;
    case "keys":
      return <KeysDialog onClose={onClose} />;
    case "history":
      return <HistoryDialog session={session} onClose={onClose} />;
    case "direction":
      return (
        <DirectionDialog session={session} inItem={inItem} onClose={onClose} />
      );
    case "word":
      return (
        <WordDialog
          session={session}
          line={dialog.line}
          box={dialog.box}
          onClose={onClose}
        />
      );
    case "mark":
      return (
        <MarkDialog
          session={session}
          line={dialog.line}
          mark={dialog.mark}
          onClose={onClose}
        />
      );
    case "line-type":
      return (
        <LineTypeDialog
          session={session}
          line={dialog.line}
          onClose={onClose}
        />
      );
    case "notes":
      return (
        <NotesDialog
          session={session}
          line={dialog.line}
          author={me.user?.name ?? ""}
          onClose={onClose}
        />
      );
    case "carry":
      return (
        <ItemAsOpened itemId={image.itemId} onClose={onClose}>
          {(item) => (
            <CarryDialog
              session={session}
              item={item}
              table={dialog.table}
              onClose={onClose}
            />
          )}
        </ItemAsOpened>
      );
    case "transcribe":
    case "reprocess":
      return (
        <ModelDialog
          session={session}
          reprocessing={dialog.name === "reprocess"}
          contextName={dialog.contextName}
          corrected={mayHoldWork(image)}
          onClose={onClose}
        />
      );
  }
}
