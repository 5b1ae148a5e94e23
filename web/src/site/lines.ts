/** Lights a line in the text and on the scan together. */
import { citeFrom } from "./menus";
import type { Zoom } from "./Zoom";

/** Of the line that an event happened in, on either side. */
function nameAt(target: EventTarget | null): string | undefined {
  const line =
    target instanceof Element ? target.closest(".line, [data-line]") : null;
  return line?.getAttribute("data-line") ?? (line?.id || undefined);
}

function outlineOf(name: string): Element | null {
  return document.querySelector(`[data-line="${name}"]`);
}

function give(className: "lit" | "chosen", name: string | undefined): void {
  for (const old of document.querySelectorAll(`.${className}`))
    old.classList.remove(className);
  if (!name) return;
  for (const side of [document.getElementById(name), outlineOf(name)])
    side?.classList.add(className);
}

/** Makes it the page's address, and what Cite refers to. */
async function choose(name: string): Promise<void> {
  const link = document.querySelector<HTMLAnchorElement>(`#${name} .number`)!;
  give("chosen", name);
  history.replaceState(null, "", link.pathname + location.search);
  const response = await fetch(link.href).catch(() => undefined);
  const html = response?.ok && (await response.text());
  if (location.pathname !== link.pathname) return;
  // The page that the server answers says why it cannot be cited.
  if (!html) return location.reload();
  citeFrom(new DOMParser().parseFromString(html, "text/html"));
}

export function linkLines(
  text: HTMLElement,
  scan: HTMLElement,
  zoom: Zoom,
): void {
  for (const side of [text, scan]) {
    // Only a pointer that moves counts, and not the page scrolling under one at rest.
    side.addEventListener("pointermove", (it) =>
      give("lit", nameAt(it.target)),
    );
    side.addEventListener("pointerleave", () =>
      give("lit", nameAt(document.activeElement)),
    );
  }
  text.addEventListener("focusin", ({ target }) => {
    const name = nameAt(target);
    give("lit", name);
    // Nothing may move between a mouse's press and its click.
    if (name && text.querySelector(":focus-visible"))
      zoom.reveal(outlineOf(name));
  });
  text.addEventListener("click", (event) => {
    const name = nameAt(event.target);
    const isPlain = !event.ctrlKey && !event.metaKey && !event.shiftKey;
    const isSelecting = !getSelection()?.isCollapsed;
    const isOnNumber = event.target instanceof HTMLAnchorElement;
    if (!name || !isPlain || (isSelecting && !isOnNumber)) return;
    event.preventDefault();
    zoom.show(outlineOf(name));
    void choose(name);
  });
  scan.addEventListener("click", ({ target }) => {
    const name = nameAt(target);
    if (!name || zoom.wasDragged) return;
    document.getElementById(name)?.scrollIntoView({ block: "nearest" });
    void choose(name);
  });
  text.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const numbers = [...text.querySelectorAll<HTMLElement>(".number")];
    const name = nameAt(event.target);
    const at = numbers.findIndex((number) => nameAt(number) === name);
    const next = at >= 0 && numbers[at + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  zoom.show(scan.querySelector(".chosen"));
}
