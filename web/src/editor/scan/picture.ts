/** A page's pixels: tiles for the viewer and crops for the transcript, from an Image API service or one large image. */
import type { ItemImage } from "../../gen/scribe/v1/item_pb";
import { type Box, fitted, type Size, wholeCanvas } from "../model/geometry";

export interface Crop {
  image: CanvasImageSource;
  /** The wanted part, in the image's own pixels. */
  from: Box;
}

export interface Picture {
  source: { info: ServiceInfo } | { bitmap: ImageBitmap };
  crop: (box: Box) => Promise<Crop>;
  /** Frees the decoded image, which can be over 100 MB, without waiting for the garbage collector. */
  close: () => void;
}

interface ServiceInfo extends Size {
  id?: string;
  "@id"?: string;
  profile?: unknown;
}

const SERVICE_TIMEOUT_MS = 8000;
const FILES_KEPT = 6;

/** Our own image files, the latest last. What stands at such an address never changes. */
const files = new Map<string, Blob>();

async function loadImage(url: string): Promise<HTMLImageElement> {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  return image;
}

function urlOf(page: ItemImage): string {
  return page.displayUrl || page.imageUrl;
}

function isOwn(url: string): boolean {
  return new URL(url, location.href).origin === location.origin;
}

async function loadFile(url: string): Promise<Blob> {
  let file = files.get(url);
  if (!file) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`The image answered ${response.status}.`);
    file = await response.blob();
  }
  files.delete(url);
  files.set(url, file);
  for (const old of [...files.keys()].slice(0, -FILES_KEPT)) files.delete(old);
  return file;
}

/** Keeps a page's image for when there is no network. */
export async function fetchAhead(page: ItemImage): Promise<void> {
  if (isOwn(urlOf(page))) await loadFile(urlOf(page));
}

/** A blob decodes off the main thread, but another server need not let us read one. */
async function loadBitmap(url: string): Promise<ImageBitmap> {
  return createImageBitmap(await (isOwn(url) ? loadFile(url) : loadImage(url)));
}

/** Without an answer from the service, the one large image will do. */
async function loadService(url: string): Promise<ServiceInfo | undefined> {
  try {
    const response = await fetch(`${url.replace(/\/$/, "")}/info.json`, {
      signal: AbortSignal.timeout(SERVICE_TIMEOUT_MS),
    });
    const info = (await response.json()) as ServiceInfo;
    return info.width > 0 && info.height > 0 ? info : undefined;
  } catch {
    return undefined;
  }
}

function inPixels(box: Box, canvas: Size, image: Size): Box {
  const [across, down] = [
    image.width / canvas.width,
    image.height / canvas.height,
  ];
  return {
    x: box.x * across,
    y: box.y * down,
    w: box.w * across,
    h: box.h * down,
  };
}

export async function loadPicture(
  page: ItemImage,
  serviceUrl?: string,
): Promise<Picture> {
  let whole: Promise<ImageBitmap> | undefined;
  const bitmap = (): Promise<ImageBitmap> =>
    (whole ??= loadBitmap(urlOf(page)));
  async function cropWhole(box: Box): Promise<Crop> {
    const image = await bitmap();
    return { image, from: inPixels(box, page, image) };
  }
  const close = (): void =>
    void whole?.then(
      (image) => image.close(),
      () => undefined,
    );

  const info = serviceUrl && (await loadService(serviceUrl));
  if (!info)
    return { source: { bitmap: await bitmap() }, crop: cropWhole, close };
  // A level 0 service has only its ready-made tiles.
  if (JSON.stringify(info.profile ?? "").includes("level0"))
    return { source: { info }, crop: cropWhole, close };
  return {
    source: { info },
    close,
    async crop(box) {
      const { x, y, w, h } = fitted(
        inPixels(box, page, info),
        wholeCanvas(info),
      );
      // Version 3 has `id` and calls the full size `max`.
      const image = await loadImage(
        `${info.id ?? info["@id"]}/${x},${y},${w},${h}/${info.id ? "max" : "full"}/0/default.jpg`,
      ).catch(() => undefined);
      return image
        ? {
            image,
            from: { x: 0, y: 0, w: image.naturalWidth, h: image.naturalHeight },
          }
        : cropWhole(box);
    },
  };
}
