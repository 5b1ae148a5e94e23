export const ON_MAC = /Mac|iPad|iPhone/.test(navigator.userAgent);

/** Option and a letter or digit types a sign on a Mac. */
export const OWN_MODIFIER = ON_MAC ? "Ctrl" : "Alt";

const NAMES: Record<string, string> = {
  Mod: ON_MAC ? "⌘" : "Ctrl",
  Alt: ON_MAC ? "⌥" : "Alt",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  PageUp: "Page Up",
  PageDown: "Page Down",
};

function parts(chord: string): string[] {
  return chord.split(/\+(?=.)/);
}

export function chordLabel(chord: string): string {
  return parts(chord)
    .map((part) => NAMES[part] ?? part)
    .join("+");
}

/** A chord is written as `Mod+Shift+Z`, where `Mod` is ⌘ on a Mac and Ctrl elsewhere. */
export function isChord(event: KeyboardEvent, chord: string): boolean {
  const modifiers = parts(chord);
  const key = modifiers.pop() ?? "";
  // On a Cyrillic, Greek or Arabic keyboard the letter is the one printed beside it.
  const pressed =
    /^\P{Script=Latin}$/u.test(event.key) && /\p{L}/u.test(event.key)
      ? event.code.replace("Key", "")
      : event.key;
  // Which signs need Shift differs from one keyboard to the next.
  const isSign = /^[^A-Z]$/.test(key);
  return (
    pressed.toUpperCase() === key.toUpperCase() &&
    event.metaKey === (ON_MAC && modifiers.includes("Mod")) &&
    event.ctrlKey === modifiers.includes(ON_MAC ? "Ctrl" : "Mod") &&
    event.altKey === modifiers.includes("Alt") &&
    (isSign || event.shiftKey === modifiers.includes("Shift"))
  );
}

/** Safari reports the key that ends a composition only by its code. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
