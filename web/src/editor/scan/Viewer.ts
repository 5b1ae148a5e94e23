import OpenSeadragon from "openseadragon";
import {
  around,
  type Box,
  centre,
  corners,
  distance,
  type Point,
  type Size,
} from "../model/geometry";
import type { Picture } from "./picture";

export interface Gestures {
  /** Returns true to take the drag, which otherwise pans. */
  press: (at: Point) => boolean;
  drag: (to: Point) => void;
  release: () => void;
  click: (at: Point, withShift: boolean) => void;
}

const TILE_SIZE = 1024;
/** Screen pixels kept clear around the page and the followed line, for the floating toolbars. */
const MARGIN = 56;

/** Cuts tiles from an image that is already decoded, so that it is fetched once for the viewer and the line images. */
class BitmapSource extends OpenSeadragon.TileSource {
  constructor(private readonly bitmap: ImageBitmap) {
    super({
      width: bitmap.width,
      height: bitmap.height,
      tileSize: TILE_SIZE,
      tileOverlap: 1,
      minLevel: Math.min(8, Math.floor(Math.log2(bitmap.width))),
    });
  }

  override getTileUrl(level: number, x: number, y: number): string {
    return `${level}/${x}/${y}`;
  }

  override equals(other: OpenSeadragon.TileSource): boolean {
    return other === this;
  }

  override hasTransparency(): boolean {
    return false;
  }

  override downloadTileStart(job: OpenSeadragon.ImageJob): void {
    const { level, x, y } = job.tile;
    const part = this.getTileBounds(level, x, y);
    const size = this.getTileBounds(level, x, y, true);
    const canvas = Object.assign(document.createElement("canvas"), {
      width: Math.ceil(size.width),
      height: Math.ceil(size.height),
    });
    const context = canvas.getContext("2d");
    if (!context) return job.fail("The browser gave no drawing surface.", null);
    const unit = this.bitmap.width;
    context.imageSmoothingQuality = "medium";
    context.drawImage(
      this.bitmap,
      part.x * unit,
      part.y * unit,
      part.width * unit,
      part.height * unit,
      0,
      0,
      canvas.width,
      canvas.height,
    );
    job.finish(context, null, "context2d");
  }

  override downloadTileAbort(): void {}
}

/** Deep zoom, spoken to in Canvas pixels. */
export class Viewer {
  private readonly osd: OpenSeadragon.Viewer;
  /** The page's height in OpenSeadragon's unit, which is its width. */
  private readonly height: number;
  private taken = false;
  private clicking = false;

  constructor(
    element: HTMLElement,
    picture: Picture,
    private readonly canvas: Size,
    gestures: Gestures,
    onMove: (matrix: string) => void,
  ) {
    const pixels =
      "info" in picture.source ? picture.source.info : picture.source.bitmap;
    this.height = pixels.height / pixels.width;
    this.osd = OpenSeadragon({
      element,
      // WebGL cannot show images from a server that sends no CORS headers.
      drawer: "canvas",
      showNavigationControl: false,
      animationTime: matchMedia("(prefers-reduced-motion: reduce)").matches
        ? 0
        : 0.35,
      minZoomImageRatio: 0.6,
      maxZoomPixelRatio: 6,
      visibilityRatio: 0.4,
      immediateRender: "bitmap" in picture.source,
      gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
      gestureSettingsPen: { clickToZoom: false },
    });
    const { osd } = this;
    osd.canvas.setAttribute("role", "application");
    osd.canvas.setAttribute("aria-label", "Scan");
    osd.addHandler(
      "canvas-key",
      (event) => void (event.preventDefaultAction = true),
    );
    osd.addHandler(
      "canvas-press",
      ({ position }) =>
        void (this.taken = gestures.press(this.onCanvas(position))),
    );
    osd.addHandler("canvas-drag", (event) => {
      event.preventDefaultAction = this.taken;
      if (this.taken) gestures.drag(this.onCanvas(event.position));
    });
    osd.addHandler(
      "canvas-drag-end",
      (event) => void (event.preventDefaultAction = this.taken),
    );
    osd.addHandler("canvas-release", () => this.taken && gestures.release());
    osd.addHandler("canvas-click", ({ quick, position, shift }) => {
      this.clicking = true;
      if (quick) gestures.click(this.onCanvas(position), shift);
      this.clicking = false;
    });
    osd.addHandler("update-viewport", () => onMove(this.matrix()));
  }

  open({ source }: Picture, rotation: number): Promise<void> {
    return new Promise((resolve, reject) => {
      this.osd.addOnceHandler("open-failed", reject);
      this.osd.addOnceHandler("open", () => {
        this.osd.viewport.setRotation(rotation, true);
        this.fit("width", true);
        resolve();
      });
      this.osd.open({
        tileSource:
          "info" in source
            ? { ...source.info }
            : new BitmapSource(source.bitmap),
      } as OpenSeadragon.TileSourceSpecifier);
    });
  }

  destroy(): void {
    this.osd.destroy();
  }

  focus(): void {
    this.osd.canvas.focus({ preventScroll: true });
  }

  /** `pixel` is relative to the viewer's corner. */
  onCanvas(pixel: Point): Point {
    const { x, y } = this.osd.viewport.pointFromPixel(
      new OpenSeadragon.Point(pixel.x, pixel.y),
      true,
    );
    return {
      x: x * this.canvas.width,
      y: (y / this.height) * this.canvas.height,
    };
  }

  /** How many Canvas pixels one screen pixel covers. */
  get pixelSize(): number {
    return distance(
      this.onCanvas({ x: 0, y: 0 }),
      this.onCanvas({ x: 1, y: 0 }),
    );
  }

  zoomBy(factor: number): void {
    this.osd.viewport.zoomBy(factor).applyConstraints();
  }

  panBy({ x, y }: Point): void {
    const { viewport } = this.osd;
    viewport
      .panBy(viewport.deltaPointsFromPixels(new OpenSeadragon.Point(x, y)))
      .applyConstraints();
  }

  turnTo(degrees: number): void {
    if (degrees === this.osd.viewport.getRotation()) return;
    this.osd.viewport.setRotation(degrees, true);
    this.fit("width", true);
  }

  fit(what: "width" | "page", immediately = false): void {
    const { viewport } = this.osd;
    const room = viewport.getContainerSize();
    const [wide, tall] =
      viewport.getRotation() % 180 ? [this.height, 1] : [1, this.height];
    const byWidth = (room.x - MARGIN) / wide;
    const scale =
      what === "width"
        ? byWidth
        : Math.min(byWidth, (room.y - 2 * MARGIN) / tall);
    const toTop = new OpenSeadragon.Point(
      0,
      Math.min(0, (room.y - 2 * MARGIN) / scale - tall) / 2,
    ).rotate(-viewport.getRotation());
    viewport.zoomTo(scale / room.x, undefined, immediately);
    viewport.panTo(
      new OpenSeadragon.Point(0.5, this.height / 2).plus(toTop),
      immediately,
    );
  }

  /** Pans, at the same zoom, only if the box is out of sight. What was clicked stays under the pointer. */
  reveal(box: Box, immediately = false): void {
    if (this.clicking) return;
    const { viewport } = this.osd;
    const room = viewport.getContainerSize();
    const clear = { y: MARGIN, h: room.y - 2 * MARGIN };
    const middle = this.onScreen(centre(box), false);
    const { x, y, w, h } = around(
      corners(box).map((corner) => this.onScreen(corner, false)),
    );
    const across =
      w > room.x || (x >= 0 && x + w <= room.x) ? 0 : middle.x - room.x / 2;
    const down =
      h > clear.h || (y >= clear.y && y + h <= clear.y + clear.h)
        ? 0
        : middle.y - room.y * 0.45;
    if (across || down)
      viewport.panBy(
        viewport.deltaPointsFromPixels(new OpenSeadragon.Point(across, down)),
        immediately,
      );
  }

  private onScreen({ x, y }: Point, current = true): Point {
    return this.osd.viewport.pixelFromPoint(
      new OpenSeadragon.Point(
        x / this.canvas.width,
        (y / this.canvas.height) * this.height,
      ),
      current,
    );
  }

  private matrix(): string {
    const { width, height } = this.canvas;
    const origin = this.onScreen({ x: 0, y: 0 });
    const right = this.onScreen({ x: width, y: 0 });
    const down = this.onScreen({ x: 0, y: height });
    const terms = [
      (right.x - origin.x) / width,
      (right.y - origin.y) / width,
      (down.x - origin.x) / height,
      (down.y - origin.y) / height,
      origin.x,
      origin.y,
    ];
    return `matrix(${terms.join(" ")})`;
  }
}
