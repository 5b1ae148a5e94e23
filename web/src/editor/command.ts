import type { LucideIcon } from "lucide-react";
import type { Direction } from "./model/edits";
import type { Viewer } from "./scan/Viewer";
import type { Session } from "./session/Session";

export interface Editing {
  session: Session;
  viewer: () => Viewer | undefined;
  /** The function that goes to the next or previous page, if there is one. */
  pageTurn: (direction: Direction) => (() => void) | undefined;
}

export type Action = (() => unknown) | false | undefined;

export interface Command {
  label: string;
  icon?: LucideIcon;
  /** The first is the one shown. One without `Mod` or `Alt` that types a character works only outside text. */
  keys?: string[];
  pressed?: (editing: Editing) => boolean;
  /** What it would do now, or nothing when it does not apply. */
  action: (editing: Editing) => Action;
}

export function inText(): boolean {
  return document.activeElement instanceof HTMLTextAreaElement;
}
