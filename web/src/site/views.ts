/** What a reader has chosen to see stays so as they turn the pages. A cited or found line is shown on both sides. */
export function rememberViews(): void {
  const inputs = [
    ...document.querySelectorAll<HTMLInputElement>(".views input, #reading"),
  ];
  const isLedToLine = !!document.querySelector(".chosen, mark");
  const keyOf = ({ id }: HTMLElement): string => `scribe.site.${id}`;
  try {
    for (const input of inputs) {
      if (!isLedToLine && sessionStorage.getItem(keyOf(input)) === "true")
        input.checked = true;
      input.addEventListener("change", () => {
        for (const each of inputs)
          sessionStorage.setItem(keyOf(each), String(each.checked));
      });
    }
  } catch {
    // Where storage is refused, each page starts afresh.
  }
}
