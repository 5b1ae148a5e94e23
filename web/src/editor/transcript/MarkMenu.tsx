import { Highlighter } from "lucide-react";
import type { ReactNode } from "react";
import { Menu } from "../../theme";
import type { Editing } from "../command";
import { CommandItem } from "../CommandControls";
import { MARK_NAMES } from "../markCommands";

export function MarkMenu({ editing }: { editing: Editing }): ReactNode {
  return (
    <Menu
      label="Mark the selection, or the word at the caret"
      icon={Highlighter}
      text={<span className="wide-only">Mark</span>}
    >
      {MARK_NAMES.map((name) => (
        <CommandItem key={name} editing={editing} name={name} />
      ))}
      <hr />
      <CommandItem editing={editing} name="changeMark" />
      <CommandItem editing={editing} name="removeMark" />
    </Menu>
  );
}
