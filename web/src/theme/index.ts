// Icons come from `lucide-react`. Classes without a component: `input`, `badge`, `muted`, `truncate`.
import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/source-serif-4/wght.css";
import "./tokens.css";
import "./base.css";
import "./controls.css";

export { Blank } from "./Blank";
export { Button, IconButton } from "./Button";
export { bytes, count } from "./count";
export { Dialog } from "./Dialog";
export { Check, Field } from "./Field";
export { Menu, MenuItem, Popover } from "./Menu";
export { Notice, Spinner, type Tone } from "./Notice";
export { preference, usePreference } from "./preference";
export { followTheme, ThemeMenu } from "./ThemeMenu";
export { formatDate, formatTime } from "./time";
