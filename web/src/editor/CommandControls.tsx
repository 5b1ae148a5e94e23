import { type ReactNode, useSyncExternalStore } from "react";
import { IconButton, MenuItem } from "../theme";
import type { Command, Editing } from "./command";
import { type CommandName, COMMANDS, run } from "./commands";
import { chordLabel } from "./keys";

interface CommandProps {
  editing: Editing;
  name: CommandName;
}

function useEnabled(command: Command, editing: Editing): boolean {
  return useSyncExternalStore(
    editing.session.subscribe,
    () => !!command.action(editing),
  );
}

function keysOf({ keys }: Command): string | undefined {
  return keys?.[0] && chordLabel(keys[0]);
}

export function CommandButton({ editing, name }: CommandProps): ReactNode {
  const command = COMMANDS[name];
  const enabled = useEnabled(command, editing);
  const pressed = useSyncExternalStore(editing.session.subscribe, () =>
    command.pressed?.(editing),
  );
  return (
    command.icon && (
      <IconButton
        icon={command.icon}
        label={command.label}
        keys={keysOf(command)}
        disabled={!enabled}
        aria-pressed={pressed}
        // The caret stays in its line.
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => run(command, editing)}
      />
    )
  );
}

export function CommandItem({
  editing,
  name,
  children,
}: CommandProps & { children?: string }): ReactNode {
  const command = COMMANDS[name];
  return (
    <MenuItem
      icon={command.icon}
      keys={keysOf(command)}
      disabled={!useEnabled(command, editing)}
      onSelect={() => run(command, editing)}
    >
      {children ?? command.label}
    </MenuItem>
  );
}
