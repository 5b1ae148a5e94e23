import { Monitor, Moon, Sun, SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { Menu, MenuItem } from "./Menu";
import { preference } from "./preference";

const theme = preference<"light" | "dark" | "system">("theme", "system");

export function followTheme(): void {
  const apply = (): void =>
    void (document.documentElement.dataset.theme = theme.get());
  theme.subscribe(apply);
  apply();
}

export function ThemeMenu(): ReactNode {
  return (
    <Menu label="Theme" icon={SunMoon}>
      <MenuItem icon={Sun} onSelect={() => theme.set("light")}>
        Light
      </MenuItem>
      <MenuItem icon={Moon} onSelect={() => theme.set("dark")}>
        Dark
      </MenuItem>
      <MenuItem icon={Monitor} onSelect={() => theme.set("system")}>
        Same as the system
      </MenuItem>
    </Menu>
  );
}
