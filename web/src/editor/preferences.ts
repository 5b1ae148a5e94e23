import { preference } from "../theme";

export const PLAIN_LOOK = { contrast: 100, brightness: 100, inverted: false };

export const scanLook = preference("editor.look", PLAIN_LOOK);
export const showWordBoxes = preference("editor.word-boxes", false);
/** The scan's share of the window, in percent. On a phone, the current line's own image has to do most of its work. */
export const scanShare = preference(
  "editor.share",
  matchMedia("(max-width: 600px)").matches ? 30 : 50,
);
export const paletteGroup = preference("editor.palette-group", "Latin");
/** Separated by spaces, so that an entry can be several characters. */
export const ownCharacters = preference(
  "editor.characters",
  "ſ ꝛ æ œ ⁊ þ ¬ — [illegible]",
);
/** The project's own tags that were last used, the latest first. */
export const recentTags = preference<string[]>("editor.tags", []);
