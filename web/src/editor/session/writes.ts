/**
 * Writes to IndexedDB that outlive the page. A browser drops the transactions that are under way when a page goes, and
 * with them the last keystrokes. Those are left in localStorage, which is written at once, for the next page to finish.
 */
import { createStore, del, set } from "idb-keyval";

interface Write {
  key: string[];
  /** Absent to delete the record. */
  kept?: object;
}

export const database = createStore("scribe", "drafts");

const PREFIX = "scribe.unwritten.";
/** The newest write of each record, until it is through. */
const underWay = new Map<string, Write>();
const leftBehind = new Set<string>();

function perform({ key, kept }: Write): Promise<void> {
  return kept ? set(key, kept, database) : del(key, database);
}

addEventListener("pagehide", () => {
  for (const [name, pending] of underWay) {
    try {
      localStorage.setItem(name, JSON.stringify(pending));
      leftBehind.add(name);
    } catch {
      // The last write that got through stands.
    }
  }
});

export async function write(pending: Write): Promise<void> {
  const name = PREFIX + pending.key.join("/");
  underWay.set(name, pending);
  await perform(pending);
  if (underWay.get(name) !== pending) return;
  underWay.delete(name);
  // The page has come back from the browser's history.
  if (leftBehind.delete(name)) localStorage.removeItem(name);
}

export async function finishWrites(): Promise<void> {
  for (const [name, json] of Object.entries<string>(localStorage)) {
    if (!name.startsWith(PREFIX) || leftBehind.has(name)) continue;
    await perform(JSON.parse(json) as Write);
    localStorage.removeItem(name);
  }
}
