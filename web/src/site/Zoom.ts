interface Point {
  x: number;
  y: number;
}

const LARGEST = 16;
const STEP = 1.5;
/** In screen pixels: a pointer that moves less has clicked, and a line that is thinner cannot be read. */
const SLACK = 4;
const READABLE_LINE = 22;

function centreOf({ x, y, width, height }: DOMRect): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

function pinchOf({ touches: [a, b] }: TouchEvent) {
  if (!a || !b) return undefined;
  return {
    centre: { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 },
    span: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY),
  };
}

/** Enlarges the scan inside a box that scrolls, so that the browser itself pans it by touch, wheel and keys. */
export class Zoom {
  /** By the press that led to the latest click. */
  wasDragged = false;
  private factor = 1;
  private readonly window: HTMLElement;
  private readonly sheet: HTMLElement;

  constructor(scan: HTMLElement) {
    this.window = scan.querySelector(".window")!;
    this.sheet = scan.querySelector(".sheet")!;
    Object.assign(this.window, {
      tabIndex: 0,
      role: "group",
      ariaLabel: "The scan. Plus and minus zoom, and the arrows move.",
    });
    const actions = [
      ["−", "Zoom out", ["-"], () => this.to(this.factor / STEP)],
      ["+", "Zoom in", ["+", "="], () => this.to(this.factor * STEP)],
      ["Fit", "Fit the whole page", ["0"], () => this.to(1)],
    ] as const;
    scan.querySelector(".zoom")!.replaceChildren(
      ...actions.map(([textContent, ariaLabel, , action]) => {
        const button = document.createElement("button");
        button.addEventListener("click", action);
        return Object.assign(button, { textContent, ariaLabel });
      }),
    );
    scan.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (!ctrlKey && !metaKey)
        actions.find(([, , keys]) => keys.some((it) => it === key))?.[3]();
    });
    this.followMouse();
    this.followFingers();
  }

  /** Brings a line into sight, and enlarges it if it is too small to read. */
  show(line: Element | null): void {
    const { width = 0, height = 0 } = line?.getBoundingClientRect() ?? {};
    if (!width || !height) return;
    const { clientWidth, clientHeight } = this.window;
    const room = 0.92 * Math.min(clientWidth / width, clientHeight / height);
    const growth = Math.min(READABLE_LINE / Math.min(width, height), room);
    if (growth > 1.2) this.to(this.factor * growth);
    this.reveal(line, growth > 1.2);
  }

  reveal(line: Element | null, centred = false): void {
    if (!line) return;
    const box = line.getBoundingClientRect();
    const frame = this.window.getBoundingClientRect();
    const [wanted, centre] = [centreOf(box), centreOf(frame)];
    this.window.scrollBy(
      centred || box.left < frame.left || box.right > frame.right
        ? wanted.x - centre.x
        : 0,
      centred || box.top < frame.top || box.bottom > frame.bottom
        ? wanted.y - centre.y
        : 0,
    );
    // Until the page is scrolled, its heading pushes the foot of the scan off the screen.
    if (line.getBoundingClientRect().bottom > innerHeight)
      scrollBy(0, frame.bottom - innerHeight);
  }

  /** What lies at `fixed` on the screen stays there. */
  private to(
    factor: number,
    fixed = centreOf(this.window.getBoundingClientRect()),
  ): void {
    const before = this.sheet.getBoundingClientRect();
    this.factor = Math.min(Math.max(factor, 1), LARGEST);
    this.window.style.setProperty("--zoom", String(this.factor));
    this.window.classList.toggle("zoomed", this.factor > 1);
    const after = this.sheet.getBoundingClientRect();
    const growth = after.width / before.width;
    this.window.scrollBy(
      after.x + (fixed.x - before.x) * growth - fixed.x,
      after.y + (fixed.y - before.y) * growth - fixed.y,
    );
    const image = this.sheet.querySelector("img")!;
    const { larger } = image.dataset;
    if (!larger || after.width <= image.naturalWidth) return;
    delete image.dataset.larger;
    // Another server may refuse that size.
    Object.assign(new Image(), { src: larger })
      .decode()
      .then(
        () => (image.src = larger),
        () => undefined,
      );
  }

  private followMouse(): void {
    this.window.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        const turn = Math.min(Math.max(event.deltaY, -40), 40);
        this.to(this.factor * Math.exp(-turn / 100), event);
      },
      { passive: false },
    );
    this.window.addEventListener("dblclick", (event) =>
      this.to(this.factor * 2, event),
    );
    let last: Point | undefined;
    this.window.addEventListener("pointerdown", (event) => {
      this.wasDragged = false;
      const isOnSheet = this.sheet.contains(event.target as Node);
      last = event.pointerType === "mouse" && isOnSheet ? event : undefined;
    });
    addEventListener("pointerup", () => (last = undefined));
    addEventListener("pointermove", (event) => {
      if (!last) return;
      const [x, y] = [last.x - event.x, last.y - event.y];
      this.wasDragged ||= Math.hypot(x, y) > SLACK;
      if (!this.wasDragged) return;
      this.window.scrollBy(x, y);
      last = event;
    });
  }

  private followFingers(): void {
    let span: number | undefined;
    this.window.addEventListener(
      "touchstart",
      (event) => (span = pinchOf(event)?.span),
      { passive: true },
    );
    this.window.addEventListener(
      "touchmove",
      (event) => {
        const pinch = pinchOf(event);
        if (!pinch || !span) return;
        if (event.cancelable) event.preventDefault();
        this.to((this.factor * pinch.span) / span, pinch.centre);
        span = pinch.span;
      },
      { passive: false },
    );
  }
}
