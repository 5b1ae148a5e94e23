/** The commands for marks, a line's type and its notes. */
import { Eraser, Heading, Lock, Pencil } from "lucide-react";
import { flushSync } from "react-dom";
import { type Command, inText } from "./command";
import { OWN_MODIFIER } from "./keys";
import { MARK_TYPES, type MarkType, OWN_TAG } from "./markTypes";
import type { Entry } from "./model/page";
import {
  askAboutMark,
  marksAtCaret,
  removeMark,
  toggleMark,
} from "./session/marks";
import type { Session } from "./session/Session";

/** Unlike others, these also apply to a line that is not yet in the draft, such as that of an empty cell. */
function onLine(
  action: (session: Session, line: Entry) => (() => void) | undefined,
): Command["action"] {
  return ({ session }) => {
    const run =
      session.rights.edit && session.line && action(session, session.line);
    return (
      run &&
      (() => {
        // From a menu, the caret goes back to the line, to which a dialog then returns it.
        if (!inText() && session.state.tool === "read")
          flushSync(() => session.set({ wantsFocus: true }));
        run();
      })
    );
  };
}

function marking(
  type: string,
  { label, icon, letter, asks }: MarkType,
): Command {
  return {
    label: asks ? `${label}…` : label,
    icon,
    keys: [`${OWN_MODIFIER}+${letter}`],
    action: onLine((session, line) => () => toggleMark(session, line, type)),
  };
}

const marks = {
  ...(Object.fromEntries(
    Object.entries(MARK_TYPES).map(([type, about]) => [
      type,
      marking(type, about),
    ]),
  ) as Record<keyof typeof MARK_TYPES, Command>),
  ownTag: marking("", OWN_TAG),
};

export const MARK_NAMES = Object.keys(marks) as (keyof typeof marks)[];

export const MARK_COMMANDS = {
  ...marks,
  changeMark: {
    label: "Change this mark…",
    icon: Pencil,
    keys: [`${OWN_MODIFIER}+M`],
    action: onLine((session, line) => {
      const [mark] = marksAtCaret(session, line);
      return mark && (() => askAboutMark(session, line, mark));
    }),
  },
  removeMark: {
    label: "Remove this mark",
    icon: Eraser,
    keys: [`${OWN_MODIFIER}+X`],
    action: onLine((session, line) => {
      const [mark] = marksAtCaret(session, line);
      return mark && (() => removeMark(session, line, mark));
    }),
  },
  lineType: {
    label: "Type of line…",
    icon: Heading,
    keys: [`${OWN_MODIFIER}+Y`],
    action: onLine(
      (session, { key }) =>
        () =>
          session.set({ dialog: { name: "line-type", line: key } }),
    ),
  },
  notes: {
    label: "Private note…",
    icon: Lock,
    keys: [`${OWN_MODIFIER}+C`],
    action: onLine(
      (session, { key }) =>
        () =>
          session.set({ dialog: { name: "notes", line: key } }),
    ),
  },
} satisfies Record<string, Command>;
