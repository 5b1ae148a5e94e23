/** What an upload declares to the server. The browser keeps it, without the files, until the upload has ended. */
import { createStore, del, set, values } from "idb-keyval";
import type { Member } from "../app/member";

export interface Declared {
  filename: string;
  size: bigint;
  contentSha256: string;
}

export interface Destination {
  /** From `ownerOf`. */
  owner: string;
  name: string;
  contextId: bigint;
  /** The item to append to. Empty for a new one. */
  itemId: string;
}

export interface Plan extends Destination {
  /** From the content. */
  key: string;
  /** A cancelled batch's id is spent, so the same files again take the next round's. */
  round: number;
  files: Declared[];
}

const BATCH_FILES = 1000;
const database = createStore("scribe-uploads", "plans");

export function ownerOf({ user, workspace }: Member): string {
  return `${user.id}/${workspace.id}`;
}

export function batchesOf({
  key,
  round,
  files,
}: Plan): { batchId: string; files: Declared[] }[] {
  return Array.from(
    { length: Math.ceil(files.length / BATCH_FILES) },
    (_, part) => ({
      batchId: `${key.slice(0, 48)}-${round}-${part}`,
      files: files.slice(part * BATCH_FILES, (part + 1) * BATCH_FILES),
    }),
  );
}

// Where storage is refused the upload still works, and choosing the same files again still resumes it.
export async function keepPlan(plan: Plan): Promise<void> {
  await set([plan.owner, plan.key], plan, database).catch(() => undefined);
}

export async function forgetPlan(plan: Plan): Promise<void> {
  await del([plan.owner, plan.key], database).catch(() => undefined);
}

export async function keptPlans(owner: string): Promise<Plan[]> {
  return (await values<Plan>(database).catch(() => [])).filter(
    (plan) => plan.owner === owner,
  );
}
