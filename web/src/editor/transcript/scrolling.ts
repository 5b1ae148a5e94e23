/** How far to scroll to bring a line's input into sight. */

/** Context kept in sight above and below the current line. */
const SCROLL_MARGIN = 72;
const SIDE_MARGIN = 40;
/** The names of the columns, and the line's image, lie over the top of a table. */
const ABOVE_CELLS = 110;

/** As little as it takes, or to the middle after a jump. */
export function scrollToShow(input: Element, view: Element): number {
  // A table's row can be higher than the pane.
  const { x, y, width, height } = input.getBoundingClientRect();
  const inner =
    input.closest(".line")?.getBoundingClientRect() ??
    new DOMRect(x, y - ABOVE_CELLS, width, height + ABOVE_CELLS);
  const outer = view.getBoundingClientRect();
  const margin = Math.min(SCROLL_MARGIN, (outer.height - inner.height) / 2);
  const [above, below] = [
    inner.top - outer.top - margin,
    inner.bottom - outer.bottom + margin,
  ];
  if (above < -outer.height || below > outer.height) return (above + below) / 2;
  return above < 0 ? above : Math.max(below, 0);
}

/** Brings a cell of a wide table into sight. */
export function scrollAcross(input: Element, view: Element): number {
  const { left, right } = input.getBoundingClientRect();
  const start = view.getBoundingClientRect().left;
  return Math.min(
    left - start - SIDE_MARGIN,
    Math.max(right - start - view.clientWidth + SIDE_MARGIN / 4, 0),
  );
}
