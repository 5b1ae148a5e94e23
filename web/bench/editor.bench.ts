/** How fast the editor opens and types on a page of 5,000 annotations, and on a table of 1,000 cells. It reports the figures; docs/administrator/performance.md has the targets. */
import { cpus, loadavg } from "node:os";
import type { Browser, Page } from "@playwright/test";
import { expect, type Stored, test, type Upload } from "../e2e/support";

const ANNOTATIONS = 5000;
const TABLE = { rows: 100, columns: 10 };
const OPENINGS = 7;
const KEYSTROKES = 400;
const SIZE = { width: 4000, height: 6000 };
const WORDS =
  "harbour ferry morning between the of and council market weather notice arrived".split(
    " ",
  );

interface Line {
  x: number;
  y: number;
  w: number;
  h: number;
  words: string[];
}

function newspaper(wordsPerLine: number, boxes: boolean): Line[] {
  const count = ANNOTATIONS / (boxes ? 1 + wordsPerLine : 1);
  const columns = Math.ceil(count / 200);
  const [w, h] = [
    Math.floor(SIZE.width / columns),
    Math.floor(SIZE.height / Math.ceil(count / columns)),
  ];
  return Array.from({ length: count }, (_, at) => ({
    x: Math.floor(at / Math.ceil(count / columns)) * w,
    y: (at % Math.ceil(count / columns)) * h,
    w: w - 10,
    h: h - 2,
    words: Array.from(
      { length: wordsPerLine },
      (_, word) => WORDS[(at * 5 + word * 7) % WORDS.length],
    ),
  }));
}

function register(): Line[] {
  const [w, h] = [SIZE.width / TABLE.columns, SIZE.height / TABLE.rows];
  return Array.from({ length: TABLE.rows * TABLE.columns }, (_, at) => ({
    x: (at % TABLE.columns) * w + 10,
    y: Math.floor(at / TABLE.columns) * h + 10,
    w: w - 20,
    h: h - 20,
    words: [WORDS[at % WORDS.length], String(at)],
  }));
}

/** Puts the lines into a table, with a mark on each. */
function tabled(annotations: Stored[]): object[] {
  const rulings = (count: number, ruling: (share: number) => number[]) =>
    Array.from({ length: count + 1 }, (_, at) =>
      ruling(at / count).map(Math.round),
    );
  const { width, height } = SIZE;
  const [first] = annotations;
  const parent = "f".repeat(32);
  return [
    {
      ...first,
      id: first.id.slice(0, -32) + parent,
      textGranularity: "block",
      body: [{ type: "TextualBody", value: "" }],
      table: {
        rows: rulings(TABLE.rows, (share) => [
          0,
          share * height,
          width,
          share * height,
        ]),
        columns: rulings(TABLE.columns, (share) => [
          share * width,
          0,
          share * width,
          height,
        ]),
      },
    },
    ...annotations.map((one) =>
      one.textGranularity === "line"
        ? { ...one, parent, marks: [{ type: "unclear", start: 0, end: 2 }] }
        : one,
    ),
  ];
}

async function scanOf(browser: Browser, lines: Line[]): Promise<Upload> {
  const page = await browser.newPage();
  const url = await page.evaluate(
    ([all, size]) => {
      const context = Object.assign(
        document.createElement("canvas"),
        size,
      ).getContext("2d")!;
      context.fillStyle = "#f1e9d6";
      context.fillRect(0, 0, size.width, size.height);
      Object.assign(context, {
        fillStyle: "#222",
        font: "24px serif",
        textBaseline: "top",
      });
      for (const { x, y, w, words } of all)
        words.forEach((word, at) =>
          context.fillText(
            word,
            x + (at * w) / words.length,
            y,
            w / words.length - 4,
          ),
        );
      return context.canvas.toDataURL("image/jpeg", 0.85);
    },
    [lines, SIZE] as const,
  );
  await page.close();
  return {
    name: "newspaper.jpg",
    buffer: Buffer.from(url.split(",")[1], "base64"),
  };
}

function annotationsOf(
  lines: Line[],
  boxes: boolean,
  pageId: string,
  canvas: string,
): Stored[] {
  let made = 0;
  const annotation = (
    textGranularity: string,
    value: string,
    box: number[],
    parent?: string,
  ) => ({
    id: `${pageId}/items/${(++made).toString(16).padStart(32, "0")}`,
    type: "Annotation",
    motivation: "supplementing",
    textGranularity,
    body: [{ type: "TextualBody", format: "text/plain", value }],
    target: {
      type: "SpecificResource",
      source: canvas,
      selector: { type: "FragmentSelector", value: `xywh=${box.join(",")}` },
    },
    confidence: made % 13 ? 0.96 : 0.5,
    parent,
  });
  return lines.flatMap(({ x, y, w, h, words }) => {
    const line = annotation("line", words.join(" "), [x, y, w, h]);
    const step = Math.floor(w / words.length);
    return [
      line,
      ...(boxes ? words : []).map((word, at) =>
        annotation(
          "word",
          word,
          [x + at * step, y, step - 4, h],
          line.id.slice(-32),
        ),
      ),
    ];
  });
}

/** In the page, from `instrument`. */
declare const times: { text: number; scan: number; keys: number[] };

/** Runs in the page. A task queued from an animation frame runs once that frame has been painted. */
function instrument(): void {
  const times = { text: 0, scan: 0, keys: [] as number[] };
  const afterPaint = (then: () => void) =>
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = then;
      port2.postMessage(0);
    });
  addEventListener(
    "focusin",
    () => afterPaint(() => (times.text ||= performance.now())),
    { once: true },
  );
  addEventListener(
    "keydown",
    ({ timeStamp }) =>
      afterPaint(() => times.keys.push(performance.now() - timeStamp)),
    true,
  );
  const watch = () => {
    const scan = document.querySelector<HTMLCanvasElement>(
      ".scan[data-status=shown] canvas",
    );
    if (
      scan
        ?.getContext("2d")
        ?.getImageData(scan.width / 2, scan.height / 2, 1, 1).data[3]
    )
      times.scan = performance.now();
    else setTimeout(watch, 20);
  };
  watch();
  Object.assign(window, { times });
}

const timesOf = (page: Page) => page.evaluate(() => times);
const percentile = (values: number[], share: number) =>
  Math.round(
    values.toSorted((one, other) => one - other)[
      Math.ceil(values.length * share) - 1
    ],
  );

for (const { title, lines, boxes, isTable } of [
  { title: "500 lines of 9 words", lines: newspaper(9, true), boxes: true },
  { title: "5,000 lines", lines: newspaper(2, false), boxes: false },
  {
    title: "A table of 1,000 cells",
    lines: register(),
    boxes: true,
    isTable: true,
  },
]) {
  test(title, async ({ page, scribe, browser }) => {
    const [uploaded] = await scribe.upload(title, await scanOf(browser, lines));
    await scribe.call("TranscriptionService/CancelTranscriptionJob", {
      jobId: uploaded.jobId,
    });
    const { canvasUri } = await scribe.page(uploaded);
    await scribe.rewrite(uploaded, (json) => {
      const items = annotationsOf(lines, boxes, JSON.parse(json).id, canvasUri);
      return JSON.stringify({
        ...JSON.parse(json),
        items: isTable ? tabled(items) : items,
      });
    });
    await page.addInitScript(instrument);

    const openings = [];
    for (let opening = 0; opening < OPENINGS; opening++) {
      await page.goto("about:blank");
      await page.goto(uploaded.link);
      await page.waitForFunction(() => times.text && times.scan, undefined, {
        polling: 250,
      });
      openings.push(await timesOf(page));
    }

    // Ten keys a second, and a new line every 40 or cell every 10. Leaving a line or a row saves the whole page.
    for (let key = 1; key <= KEYSTROKES; key++) {
      await Promise.all([
        page.keyboard.press(
          key % (isTable ? 10 : 40) ? "abcd efg hij"[key % 12] : "Enter",
        ),
        page.waitForTimeout(100),
      ]);
    }
    await expect(page.getByRole("status", { name: "Save status" })).toHaveText(
      "Saved",
    );
    const { keys } = await timesOf(page);
    expect(keys).toHaveLength(KEYSTROKES);

    const opening = (what: "text" | "scan") =>
      `first ${Math.round(openings[0][what])} ms, median ${percentile(
        openings.map((one) => one[what]),
        0.5,
      )} ms`;
    console.log(`${title}, on ${cpus().length} cores under a load of ${loadavg()[0].toFixed(1)}
  open, until typing is possible: ${opening("text")}
  open, until the scan shows:     ${opening("scan")}
  keystroke to paint:             median ${percentile(keys, 0.5)} ms, 95th percentile ${percentile(keys, 0.95)} ms, slowest ${percentile(keys, 1)} ms`);
  });
}
