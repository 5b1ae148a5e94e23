/** A scan on which one word and one line have a colour behind them, so that a screenshot shows where they stand. */
import type { Browser } from "playwright-core";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}
export interface Mark {
  text: string;
  box: Box;
  colour: [number, number, number];
}

const SIZE = { width: 800, height: 240 };
const row = (x: number, y: number, width: number): Box => ({
  x,
  y,
  width,
  height: 50,
});

export const WORD: Mark = {
  text: "opens",
  box: row(420, 30, 140),
  colour: [255, 170, 60],
};
/** It has no word boxes, and looks like markup. */
export const LINE: Mark = {
  text: "Salt <b>fish</b> &amp; rope",
  box: row(160, 140, 520),
  colour: [110, 220, 120],
};
const WORDS = [
  { text: "The", box: row(100, 30, 100) },
  { text: "harbour", box: row(220, 30, 180) },
  WORD,
];
export const LINES = [WORDS.map(({ text }) => text).join(" "), LINE.text];

/** The image and its hOCR. One that lies on its side is upright after a quarter turn clockwise. */
export async function drawScan(
  browser: Browser,
  scale: number,
  onItsSide = false,
) {
  const page = await browser.newPage();
  const image = await page.evaluate(
    ({ size, scale, onItsSide, parts }) => {
      const canvas = document.createElement("canvas");
      const [width, height] = [size.width * scale, size.height * scale];
      [canvas.width, canvas.height] = onItsSide
        ? [height, width]
        : [width, height];
      const pen = canvas.getContext("2d")!;
      if (onItsSide) pen.setTransform(0, -1, 1, 0, 0, width);
      pen.scale(scale, scale);
      pen.fillStyle = "white";
      pen.fillRect(0, 0, size.width, size.height);
      pen.font = "32px serif";
      for (const part of parts) {
        const { x, y, width, height } = part.box;
        pen.fillStyle = "colour" in part ? `rgb(${part.colour})` : "white";
        pen.fillRect(x, y, width, height);
        pen.fillStyle = "black";
        pen.fillText(part.text, x + 10, y + 35, width - 20);
      }
      return canvas.toDataURL("image/jpeg");
    },
    { size: SIZE, scale, onItsSide, parts: [...WORDS, LINE] },
  );
  await page.close();

  const element = (
    tag: string,
    kind: string,
    { x, y, width, height }: Box,
    content: string,
  ) => {
    const corners = onItsSide
      ? [y, SIZE.width - x - width, y + height, SIZE.width - x]
      : [x, y, x + width, y + height];
    return `<${tag} class="${kind}" title="bbox ${corners.map((n) => n * scale).join(" ")}">${content}</${tag}>`;
  };
  const words = WORDS.map(({ text, box }) =>
    element("span", "ocrx_word", box, text),
  );
  const lines = [
    element("span", "ocr_line", row(100, 30, 460), words.join(" ")),
    element(
      "span",
      "ocr_line",
      LINE.box,
      LINE.text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
    ),
  ];
  return {
    imageData: image.split(",")[1],
    hocr: element("div", "ocr_page", { x: 0, y: 0, ...SIZE }, lines.join("\n")),
  };
}
