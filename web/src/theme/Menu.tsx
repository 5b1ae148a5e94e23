import type { LucideIcon } from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  type ToggleEvent,
  useId,
  useRef,
  useState,
} from "react";
import { Button, IconButton } from "./Button";

interface PopoverProps {
  label: string;
  icon: LucideIcon;
  /** Shown on the button beside the icon. Without it the button is the icon alone. */
  text?: ReactNode;
  role?: "menu" | "group";
  children: ReactNode;
}

const GAP = 6;

/** A button that opens a panel beside itself, on whichever side has more room. */
export function Popover({
  label,
  icon,
  text,
  role = "group",
  children,
}: PopoverProps): ReactNode {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  // An item's screen has a menu for each of up to 5,000 pages.
  const [wasOpened, setOpened] = useState(false);

  function place(event: ToggleEvent<HTMLElement>): void {
    const anchor = button.current?.getBoundingClientRect();
    if (!anchor) return;
    const below = anchor.top < innerHeight / 2;
    const rightwards = anchor.left < innerWidth / 2;
    Object.assign(event.currentTarget.style, {
      top: below ? `${anchor.bottom + GAP}px` : "",
      bottom: below ? "" : `${innerHeight - anchor.top + GAP}px`,
      left: rightwards ? `${anchor.left}px` : "",
      right: rightwards ? "" : `${innerWidth - anchor.right}px`,
      // In a narrow window it moves back in by as much as it would stick out. Percentages are of its own width.
      translate: rightwards
        ? `min(0px, ${innerWidth - anchor.left - GAP}px - 100%)`
        : `max(0px, 100% - ${anchor.right - GAP}px)`,
      maxHeight: `${(below ? innerHeight - anchor.bottom : anchor.top) - 2 * GAP}px`,
    });
  }

  const trigger = {
    ref: button,
    icon,
    popoverTarget: id,
    "aria-haspopup": role === "menu" || undefined,
  };
  return (
    <>
      {text ? (
        <Button variant="quiet" title={label} {...trigger}>
          {text}
        </Button>
      ) : (
        <IconButton label={label} {...trigger} />
      )}
      <div
        id={id}
        popover="auto"
        className="popover"
        role={role}
        aria-label={label}
        onBeforeToggle={(event) => {
          setOpened(true);
          place(event);
        }}
        onToggle={(event) =>
          event.newState === "open" &&
          controlsIn(event.currentTarget)[0]?.focus()
        }
        onKeyDown={role === "menu" ? moveInMenu : undefined}
      >
        {wasOpened && children}
      </div>
    </>
  );
}

function controlsIn(panel: HTMLElement): HTMLElement[] {
  return [
    ...panel.querySelectorAll<HTMLElement>(
      ":is(button, input, select):not(:disabled)",
    ),
  ];
}

function moveInMenu(event: KeyboardEvent<HTMLElement>): void {
  const items = controlsIn(event.currentTarget);
  const at = items.findIndex((item) => item === document.activeElement);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[
    event.key
  ];
  if (to === undefined) return;
  event.preventDefault();
  items.at(to % items.length)?.focus();
}

/** Holds `MenuItem`s, with `<hr />` between groups. */
export function Menu(props: Omit<PopoverProps, "role">): ReactNode {
  return <Popover role="menu" {...props} />;
}

interface MenuItemProps {
  icon?: LucideIcon;
  keys?: string;
  danger?: boolean;
  disabled?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({
  icon: Icon,
  keys,
  danger,
  disabled,
  onSelect,
  children,
}: MenuItemProps): ReactNode {
  return (
    <button
      type="button"
      role="menuitem"
      className={danger ? "menu-item danger" : "menu-item"}
      disabled={disabled}
      onClick={(event) => {
        event.currentTarget.closest<HTMLElement>("[popover]")?.hidePopover();
        onSelect();
      }}
    >
      {Icon && <Icon aria-hidden />}
      {children}
      {keys && (
        <span className="keys" aria-hidden>
          {keys}
        </span>
      )}
    </button>
  );
}
