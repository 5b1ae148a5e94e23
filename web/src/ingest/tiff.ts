/** Looks at a TIFF's directories, to choose its way in. The server makes the exact count. */

/** A pyramid has far fewer levels. */
const MOST_DIRECTORIES = 32;
const MOST_ENTRIES = 1000;
const [SUBFILE_TYPE, WIDTH, HEIGHT] = [254, 256, 257];
/** Of the subfile type: a reduced copy, or a mask. */
const AUXILIARY = 0b101;

/** The longer side of each image that does not call itself a copy. Throws where a damaged file ends too soon. */
async function longSides(file: Blob): Promise<number[]> {
  const read = async (at: number, length: number): Promise<DataView> =>
    new DataView(await file.slice(at, at + length).arrayBuffer());
  const head = await read(0, 16);
  const mark = new TextDecoder().decode(head.buffer.slice(0, 4));
  if (!["II*\0", "MM\0*", "II+\0", "MM\0+"].includes(mark)) return [];
  const little = mark.startsWith("II");
  // A BigTIFF has wider offsets and counts.
  const [word, countLength] = mark.includes("+") ? [8, 8] : [4, 2];
  const entryLength = 4 + 2 * word;
  const number = (view: DataView, at: number, length: number): number =>
    length === 8
      ? Number(view.getBigUint64(at, little))
      : length === 4
        ? view.getUint32(at, little)
        : view.getUint16(at, little);

  const sides: number[] = [];
  for (
    let offset = number(head, word, word), seen = 0;
    offset && seen < MOST_DIRECTORIES;
    seen++
  ) {
    const directory = await read(
      offset,
      countLength + MOST_ENTRIES * entryLength + word,
    );
    const end = countLength + number(directory, 0, countLength) * entryLength;
    const tags = new Map<number, number>();
    for (let at = countLength; at < end; at += entryLength) {
      tags.set(
        number(directory, at, 2),
        number(
          directory,
          at + 4 + word,
          { 3: 2, 4: 4 }[number(directory, at + 2, 2)] ?? word,
        ),
      );
    }
    if (!((tags.get(SUBFILE_TYPE) ?? 0) & AUXILIARY))
      sides.push(Math.max(tags.get(WIDTH) ?? 0, tags.get(HEIGHT) ?? 0));
    offset = number(directory, end, word);
  }
  return sides;
}

/** Thumbnails and pyramid levels are at most half the size of their page. */
export async function isTiffOfSeveralPages(file: Blob): Promise<boolean> {
  const sides = await longSides(file).catch(() => []);
  return sides.filter((side) => side > 0.51 * Math.max(...sides)).length > 1;
}
