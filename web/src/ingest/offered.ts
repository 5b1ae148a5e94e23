/** Which of the files that a person chose again may be those that an item waits for. */
import type { Awaited } from "./compare";
import { nameOf } from "./files";
import type { PageFiles } from "./selection";

export interface Offer {
  /** Worth reading. */
  pages: PageFiles[];
  /** Whether a file that has only this one's name can be taken for it, mended. */
  mayReplace: (awaited: Awaited) => boolean;
}

/** `folder` is the item's. With `isOnlyItem`, no other item can be meant. */
export function offerFor(
  awaited: Awaited[],
  folder: string,
  isOnlyItem: boolean,
  chosen: PageFiles[],
): Offer {
  const from = (isIt: (own: string) => boolean) =>
    chosen.filter((page) => folder && isIt(page.folder.normalize()));
  // Other folders have files of the same names.
  const inFolder = [
    from((own) => `/${folder}`.endsWith(`/${own}`)),
    from((own) => nameOf(own) === nameOf(folder)),
  ].find((pages) => pages.length);
  const [offered, isMeant] = [inFolder ?? chosen, !!inFolder || isOnlyItem];

  const sizes = new Set(awaited.map(({ file }) => Number(file.size)));
  const names = new Set(awaited.map(({ file }) => file.filename));
  const declared = new Set(
    [...new Set(awaited.map(({ batch }) => batch))].flatMap(({ files }) =>
      files.map(({ filename, size }) => `${size}/${filename}`),
    ),
  );
  const othersFit = offered.some(({ file }) =>
    declared.has(`${file.size}/${file.name}`),
  );
  return {
    pages: offered.filter(
      ({ file }) => sizes.has(file.size) || (isMeant && names.has(file.name)),
    ),
    mayReplace: ({ file }) =>
      isMeant && (othersFit || !!file.errorMessage || offered.length === 1),
  };
}
