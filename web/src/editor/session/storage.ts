/** Unsaved work in IndexedDB: only the changed lines, so that writing it at every keystroke is cheap. */
import { del, get, keys } from "idb-keyval";
import { type Key, randomKey } from "../model/annotation";
import type { Changes } from "../model/changes";
import type { Work } from "../model/draft";
import type { Size } from "../model/geometry";
import type { Reordering } from "../model/order";
import { readEntries, textsOf } from "../model/page";
import { database, finishWrites, write } from "./writes";

export interface Place {
  userId: string;
  workspaceId: string;
  imageId: string;
}

interface KeptChanges {
  entries: [key: Key, before: string[], after: string[]][];
  order?: Reordering;
}

interface Kept {
  title: string;
  writtenAt: number;
  local: KeptChanges;
  unconfirmed: KeptChanges[];
  conflicts: Key[];
}

/** Each tab writes its own record, so that two tabs on one page never overwrite each other's work. */
type RecordKey = [
  userId: string,
  workspaceId: string,
  imageId: string,
  tab: string,
];

const TAB = randomKey();

function packed({ entries, order }: Changes): KeptChanges {
  return {
    order,
    entries: Array.from(entries, ([key, { before, after }]) => [
      key,
      before ? textsOf(before) : [],
      after ? textsOf(after) : [],
    ]),
  };
}

function unpacked({ entries, order }: KeptChanges, canvas: Size): Changes {
  return {
    order,
    entries: new Map(
      entries.map(([key, before, after]) => [
        key,
        {
          before: readEntries(before, canvas)[0],
          after: readEntries(after, canvas)[0],
        },
      ]),
    ),
  };
}

export async function keepWork(
  place: Place,
  title: string,
  work: Work | undefined,
): Promise<void> {
  const key: RecordKey = [place.userId, place.workspaceId, place.imageId, TAB];
  const kept: Kept | undefined = work && {
    title,
    writtenAt: Date.now(),
    local: packed(work.local),
    unconfirmed: work.unconfirmed.map(packed),
    conflicts: [...work.conflicts],
  };
  return write({ key, kept });
}

async function records(
  place: Place,
  onThisPage: boolean,
): Promise<{ key: RecordKey; kept: Kept }[]> {
  await finishWrites();
  const wanted = (await keys<RecordKey>(database)).filter(
    ([user, workspace, image]) =>
      user === place.userId &&
      workspace === place.workspaceId &&
      (image === place.imageId) === onThisPage,
  );
  const found = await Promise.all(
    wanted.map(async (key) => ({ key, kept: await get<Kept>(key, database) })),
  );
  return found
    .flatMap(({ key, kept }) => (kept ? [{ key, kept }] : []))
    .sort((one, other) => one.kept.writtenAt - other.kept.writtenAt);
}

/** What earlier visits left unsaved, oldest first. Call `release` once it is kept under this tab's own record. */
export async function findWork(
  place: Place,
  canvas: Size,
): Promise<{ work: Work; release: () => Promise<void> }[]> {
  return (await records(place, true)).map(({ key, kept }) => ({
    work: {
      local: unpacked(kept.local, canvas),
      unconfirmed: kept.unconfirmed.map((changes) => unpacked(changes, canvas)),
      conflicts: new Set(kept.conflicts),
    },
    release: async () => (key[3] === TAB ? undefined : del(key, database)),
  }));
}

/** Work younger than this is most likely on its way to the server. */
const STRANDED_AFTER_MS = 15_000;

/** Other pages on which this person has unsaved work in this browser. */
export async function strandedPages(
  place: Place,
): Promise<{ imageId: bigint; title: string }[]> {
  const old = (await records(place, false)).filter(
    ({ kept }) => Date.now() - kept.writtenAt > STRANDED_AFTER_MS,
  );
  return old.map(({ key, kept }) => ({
    imageId: BigInt(key[2]),
    title: kept.title,
  }));
}
