/** Unsaved work in IndexedDB: only the changed lines, so that writing it at every keystroke is cheap. */
import { del, get, keys } from "idb-keyval";
import { randomHex } from "../../state/randomHex";
import type { Canvas, Key } from "../model/annotation";
import type { Changes } from "../model/changes";
import type { Work } from "../model/draft";
import type { Size } from "../model/geometry";
import type { Operations } from "../model/grouping";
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

/** The first release kept no base and no operations. */
interface Kept {
  title: string;
  writtenAt: number;
  base?: { revision: string; canvas: Canvas };
  local: KeptChanges;
  unconfirmed: KeptChanges[];
  operations?: Operations;
  conflicts: Key[];
}

/** Each tab writes its own record, so that two tabs on one page never overwrite each other's work. */
type RecordKey = [
  userId: string,
  workspaceId: string,
  imageId: string,
  tab: string,
];

const TAB = randomHex();
const OPENED_AT = Date.now();
/** Missing over plain HTTP. */
const locks = navigator.locks as LockManager | undefined;

// Held until the tab closes or crashes.
void locks?.request(`scribe.tab.${TAB}`, () => new Promise(() => undefined));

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

function workOf(
  { base, local, unconfirmed, operations, conflicts }: Kept,
  now: Canvas,
): Work {
  const canvas = base?.canvas ?? now;
  return {
    base: { revision: BigInt(base?.revision ?? 0), canvas },
    local: unpacked(local, canvas),
    unconfirmed: unconfirmed.map((changes) => unpacked(changes, canvas)),
    operations: operations ?? [local.entries.map(([key]) => key)],
    conflicts: new Set(conflicts),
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
    base: { revision: String(work.base.revision), canvas: work.base.canvas },
    local: packed(work.local),
    unconfirmed: work.unconfirmed.map(packed),
    operations: work.operations,
    conflicts: [...work.conflicts],
  };
  return write({ key, kept });
}

/** Oldest first. */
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

/**
 * Offers what closed tabs left unsaved to `take`, which answers whether this tab now keeps it. A tab that is still
 * open saves its own work.
 */
export async function offerLeftWork(
  place: Place,
  canvas: Canvas,
  take: (work: Work) => Promise<boolean>,
): Promise<void> {
  async function offer(key: RecordKey): Promise<void> {
    await finishWrites();
    const kept = await get<Kept>(key, database);
    if (!kept || !(await take(workOf(kept, canvas)))) return;
    if ((await get<Kept>(key, database))?.writtenAt === kept.writtenAt)
      await del(key, database);
  }
  for (const { key, kept } of await records(place, true)) {
    if (locks)
      await locks.request(
        `scribe.tab.${key[3]}`,
        { ifAvailable: true },
        (lock) => lock && offer(key),
      );
    else if (kept.writtenAt < OPENED_AT) await offer(key);
  }
}

/** The unsaved changes of every tab on a page. */
export async function keptChanges(place: Place): Promise<Changes[]> {
  return (await records(place, true)).map(({ kept }) =>
    unpacked(kept.local, kept.base?.canvas ?? { width: 1, height: 1 }),
  );
}

export async function dropWork(place: Place): Promise<void> {
  for (const { key } of await records(place, true)) await write({ key });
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
