/** Finds the OCR file that belongs to an image, where `scribe ingest` looks for it. */
import { type Chosen, folderOf, nameOf } from "./files";
import { withoutImageExtension } from "./kinds";

const FOLDERS = ["", "page/", "alto/", "hocr/"];
/** The richest format comes first. */
const ENDINGS = [
  ".page.xml",
  ".alto.xml",
  ".xml",
  ".hocr",
  ".hocr.html",
  ".html",
  ".xhtml",
];
const NAMED_AS_OCR = /\.(page\.xml|alto\.xml|hocr|hocr\.html)$/i;
const ROOT = /<(?:[\w.-]+:)?([A-Za-z][\w.-]*)/;
const HEAD_BYTES = 256 * 2 ** 10;

/** A catalogue record may share an image's name. A damaged file that is named as OCR counts, so that its refusal is heard. */
async function mayBeOcr({ file, path }: Chosen): Promise<boolean> {
  if (NAMED_AS_OCR.test(path)) return true;
  // Without its zero bytes, UTF-16 reads as ASCII.
  const head = (await file.slice(0, HEAD_BYTES).text())
    .replaceAll("\0", "")
    .replace(/<!--.*?-->/gs, "");
  const root = ROOT.exec(head)?.[1];
  return (
    root === "alto" || root === "PcGts" || /\bocrx?_(page|line|word)/.test(head)
  );
}

export class Sidecars {
  /** In lower case, since `1.TIF` comes with `1.xml` or `1.XML`. */
  private readonly byPath: Map<string, Chosen>;

  constructor(others: Chosen[]) {
    this.byPath = new Map(others.map((one) => [one.path.toLowerCase(), one]));
  }

  /** The one to use comes first. */
  async of({ path }: Chosen): Promise<Chosen[]> {
    const [parent, name] = [
      folderOf(path) && `${folderOf(path)}/`,
      nameOf(path),
    ];
    const stems = [withoutImageExtension(name), name];
    const named = new Set(
      FOLDERS.flatMap((folder) =>
        ENDINGS.flatMap((ending) =>
          stems.flatMap(
            (stem) =>
              this.byPath.get(
                `${parent}${folder}${stem}${ending}`.toLowerCase(),
              ) ?? [],
          ),
        ),
      ),
    );
    const found: Chosen[] = [];
    for (const one of named) if (await mayBeOcr(one)) found.push(one);
    return found;
  }
}
