import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { usePreference } from "../../theme";
import { ON_MAC, OWN_MODIFIER } from "../keys";
import { spliced } from "../model/words";
import { ownCharacters, paletteGroup } from "../preferences";
import type { Session } from "../session/Session";

const OWN = "My characters";

const GROUPS: Record<string, string> = {
  Latin:
    "ſ ß æ Æ œ Œ þ Þ ð Ð ȝ ƿ à á â ä ã å ā ç č è é ê ë ē ę ì í î ï ī ł ñ ò ó ô ö õ ø ō š ù ú û ü ū ů ÿ ž À É Ä Ö Ü Ç",
  Abbreviations:
    "⁊ ꝛ ꝑ ꝓ ꝕ ꝗ ꝙ ꝝ ꝯ ꝰ ꝫ ꝭ ꝟ ꝉ ħ đ ƀ ẜ ꝥ ꝸ ª º ᵃ ᵈ ᵉ ʰ ˡ ᵐ ⁿ ᵒ ʳ ˢ ᵗ № ℔ ℥ ℈ ℞",
  "Combining marks":
    "\u0304 \u0305 \u0303 \u0301 \u0300 \u0302 \u0308 \u030a \u0306 \u030c \u0307 \u0323 \u0327 \u0328 \u0363 \u0364 \u0365 \u0366 \u0367 \u035b \u0336",
  Punctuation:
    "‘ ’ ‚ “ ” „ « » ‹ › – — ⸗ ¬ … · ¶ § † ‡ ⁂ ☞ ¿ ¡ ⟨ ⟩ ⟦ ⟧ ′ ″ ° £ ¢ € ƒ ½ ⅓ ⅔ ¼ ¾ ⅛ × ÷ ±",
  Greek:
    "α β γ δ ε ζ η θ ι κ λ μ ν ξ ο π ρ σ ς τ υ φ χ ψ ω ϛ ϟ ϡ ϝ Γ Δ Θ Λ Ξ Π Σ Φ Ψ Ω \u0313 \u0314 \u0342 \u0345",
  "Hebrew and Arabic":
    "־ ׳ ״ ׃ ׀ ، ؛ ؟ ـ ء آ ٱ ۞ ٠ ١ ٢ ٣ ٤ ٥ ٦ ٧ ٨ ٩ \u200f \u200e \u200c \u200d",
};

const INVISIBLE: Record<string, string> = {
  "\u200f": "RLM",
  "\u200e": "LRM",
  "\u200c": "ZWNJ",
  "\u200d": "ZWJ",
};

function listed(characters: string): string[] {
  return [...new Set(characters.split(" ").filter(Boolean))];
}

function insert(session: Session, text: string): void {
  const { line, state } = session;
  if (!line || !session.rights.edit) return;
  session.type(
    line.key,
    spliced(line.text, state.caret, text),
    state.caret.start + text.length,
  );
  session.write(line.key, state.caret.start + text.length);
}

/** Types one of the person's own first nine characters, whether or not the palette is open. */
export function onOwnCharacterKey(
  event: KeyboardEvent,
  session: Session,
): void {
  const held = ON_MAC
    ? event.ctrlKey && !event.altKey
    : event.altKey && !event.ctrlKey;
  const text = listed(ownCharacters.get())[
    Number(/^Digit([1-9])$/.exec(event.code)?.[1]) - 1
  ];
  if (!held || !text || !(event.target instanceof HTMLTextAreaElement)) return;
  event.preventDefault();
  insert(session, text);
}

export function Palette({ session }: { session: Session }): ReactNode {
  const group = usePreference(paletteGroup);
  const own = usePreference(ownCharacters);
  const keys = useRef<HTMLDivElement>(null);
  useEffect(() => keys.current?.querySelector("button")?.focus(), []);

  function onKeyDown(event: KeyboardEvent): void {
    const { nextElementSibling: next, previousElementSibling: previous } =
      event.target as Element;
    const to = {
      ArrowRight: next,
      ArrowDown: next,
      ArrowLeft: previous,
      ArrowUp: previous,
    }[event.key];
    if (to instanceof HTMLElement) to.focus();
  }

  return (
    <div
      className="palette"
      role="group"
      aria-label="Special characters"
      onKeyDown={(event) =>
        event.key === "Escape" &&
        (event.preventDefault(),
        session.set({ palette: false, wantsFocus: true }))
      }
    >
      <div className="heading">
        <select
          className="input"
          aria-label="Character set"
          value={group}
          onChange={(event) => paletteGroup.set(event.target.value)}
        >
          {[...Object.keys(GROUPS), OWN].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        {group === OWN && (
          <input
            className="input"
            aria-label="My characters, separated by spaces"
            value={own}
            spellCheck={false}
            onChange={(event) => ownCharacters.set(event.target.value)}
          />
        )}
      </div>
      <div ref={keys} className="characters" onKeyDown={onKeyDown}>
        {listed(GROUPS[group] ?? own).map((text, at) => (
          <button
            key={text}
            type="button"
            tabIndex={at ? -1 : 0}
            title={
              group === OWN && at < 9
                ? `${OWN_MODIFIER}+${at + 1}`
                : `U+${text.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`
            }
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => insert(session, text)}
          >
            {INVISIBLE[text] ? (
              <small>{INVISIBLE[text]}</small>
            ) : (
              text.replace(/^\p{M}/u, "◌$&")
            )}
          </button>
        ))}
      </div>
    </div>
  );
}
