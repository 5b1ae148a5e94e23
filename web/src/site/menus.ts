/** Cite and Download. Without a script they open and close all the same. */

function close(except?: Node | null): void {
  for (const menu of document.querySelectorAll<HTMLDetailsElement>(".menu"))
    if (!menu.contains(except ?? null)) menu.open = false;
}

/** Plain HTTP has no clipboard API. The reference is then left selected. */
async function copy(button: HTMLElement): Promise<void> {
  const reference = button.previousElementSibling!;
  getSelection()?.selectAllChildren(reference);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(reference.textContent);
  button.textContent = "Copied";
}

export function enhanceMenus(): void {
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    close(target);
    const button = target.closest<HTMLElement>(".copy");
    if (button) copy(button).catch(() => undefined);
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    document.querySelector<HTMLElement>(".menu[open] summary")?.focus();
    close();
  });
}

/** Takes the references of another address of this page. */
export function citeFrom(other: Document): void {
  for (const part of ["#cite summary", "#cite .panel", ".printed"]) {
    const fresh = other.querySelector(part);
    if (fresh)
      document.querySelector(part)?.replaceChildren(...fresh.childNodes);
  }
}
