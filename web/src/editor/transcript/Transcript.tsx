import { RectangleHorizontal, ScanText, TextCursorInput } from "lucide-react";
import type { ReactNode } from "react";
import { Button, count, Menu, Spinner } from "../../theme";
import type { Editing } from "../command";
import { CommandButton, CommandItem } from "../CommandControls";
import { COMMANDS, doubts, goToDoubt, run } from "../commands";
import { tablesOf } from "../model/cells";
import { JobNotice } from "../notices/JobNotice";
import type { Picture } from "../scan/picture";
import { isActive } from "../session/JobWatch";
import type { Session } from "../session/Session";
import { useStore } from "../../state/Store";
import { Conflict } from "./Conflict";
import { FindBar } from "./FindBar";
import { Lines } from "./Lines";
import { MarkMenu } from "./MarkMenu";
import { onOwnCharacterKey, Palette } from "./Palette";

function Doubts({ session }: { session: Session }): ReactNode {
  useStore(session, (view) => view.lines);
  const left = doubts(session).length;
  const key = tablesOf(session.entries).length ? "F8" : "Tab";
  return (
    left > 0 && (
      <Button
        variant="quiet"
        className="doubts"
        title={`Go to the next doubtful word (${key})`}
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => goToDoubt(session, 1, true)}
      >
        <span className="swatch" /> {left.toLocaleString("en")}{" "}
        <span className="noun">doubtful</span> <kbd aria-hidden>{key}</kbd>
      </Button>
    )
  );
}

function NoLines({ editing }: { editing: Editing }): ReactNode {
  const { session } = editing;
  if (useStore(session.jobs, ({ job }) => isActive(job))) {
    return (
      <div className="no-lines">
        <Spinner />
        <p className="muted">The text will appear here as it is read.</p>
      </div>
    );
  }
  return (
    <div className="no-lines">
      <h2>This page has no lines</h2>
      {session.rights.edit && (
        <p className="muted">
          {session.rights.release
            ? "Have a model find them, or draw them on the scan."
            : "Draw them on the scan."}
        </p>
      )}
      <div className="choices">
        {session.rights.release && (
          <Button
            icon={ScanText}
            onClick={() => session.set({ dialog: { name: "transcribe" } })}
          >
            Transcribe the page
          </Button>
        )}
        {session.rights.edit && (
          <Button
            icon={RectangleHorizontal}
            onClick={() => run(COMMANDS.lineTool, editing)}
          >
            Draw lines
          </Button>
        )}
      </div>
    </div>
  );
}

export function Transcript({
  editing,
  picture,
}: {
  editing: Editing;
  picture: Promise<Picture>;
}): ReactNode {
  const { session } = editing;
  const lines = useStore(session, (view) => view.lines.length);
  const isEmpty = useStore(session, (view) => !view.rows.length);
  const announcement = useStore(session, (view) => view.announcement);
  const finding = useStore(session, (view) => view.finding > 0);
  const palette = useStore(session, (view) => view.palette);
  return (
    <section
      className="transcript"
      aria-label="Transcript"
      onKeyDown={(event) => onOwnCharacterKey(event, session)}
    >
      <div className="toolbar">
        {session.rights.edit && (
          <>
            <CommandButton editing={editing} name="undo" />
            <CommandButton editing={editing} name="redo" />
            <span className="divider" />
            <Menu
              label="Actions on the current line"
              icon={TextCursorInput}
              text={<span className="wide-only">Line</span>}
            >
              <CommandItem editing={editing} name="readAgain" />
              <hr />
              <CommandItem editing={editing} name="split" />
              <CommandItem editing={editing} name="join">
                Join with the next line
              </CommandItem>
              <CommandItem editing={editing} name="wordBoxes" />
              <CommandItem editing={editing} name="direction" />
              <CommandItem editing={editing} name="lineType" />
              <CommandItem editing={editing} name="notes" />
              <hr />
              <CommandItem editing={editing} name="moveEarlier" />
              <CommandItem editing={editing} name="moveLater" />
              <CommandItem editing={editing} name="remove" />
            </Menu>
            <MarkMenu editing={editing} />
            <CommandButton editing={editing} name="palette" />
          </>
        )}
        <CommandButton editing={editing} name="find" />
        <span className="total muted">{lines > 0 && count(lines, "line")}</span>
        <Doubts session={session} />
        <span className="line-steps">
          <CommandButton editing={editing} name="previousLine" />
          <CommandButton editing={editing} name="nextLine" />
        </span>
      </div>
      {finding && <FindBar session={session} />}
      {isEmpty ? (
        <NoLines editing={editing} />
      ) : (
        <Lines editing={editing} picture={picture} />
      )}
      <p className="visually-hidden" aria-live="polite">
        {announcement}
      </p>
      <Conflict session={session} />
      {palette && <Palette session={session} />}
      <JobNotice session={session} />
    </section>
  );
}
