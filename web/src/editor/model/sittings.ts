/** Autosaves make many revisions of what a person thinks of as one piece of work. */

interface Revision {
  revision: bigint;
  cause: string;
  authorUserId: bigint;
  authorName: string;
  createdAt: string;
}

export interface Sitting<T> {
  last: T;
  first: T;
}

const LONGEST_BREAK_MS = 30 * 60_000;

/** Groups one person's saves without a long break, newest first. The revision `kept` always ends a sitting, so that it shows. */
export function sittingsOf<T extends Revision>(
  revisions: readonly T[],
  kept: bigint,
): Sitting<T>[] {
  const sittings: Sitting<T>[] = [];
  for (const earlier of revisions) {
    const sitting = sittings.at(-1);
    const later = sitting?.first;
    if (
      sitting &&
      later?.cause === "save" &&
      earlier.cause === "save" &&
      earlier.authorUserId === later.authorUserId &&
      earlier.authorName === later.authorName &&
      earlier.revision !== kept &&
      Date.parse(later.createdAt) - Date.parse(earlier.createdAt) <
        LONGEST_BREAK_MS
    )
      sitting.first = earlier;
    else sittings.push({ last: earlier, first: earlier });
  }
  return sittings;
}
