/** Turns chosen files into batches on the server, and keeps what this tab knows beyond the server's record. */
import { api } from "../api/clients";
import { describeError } from "../api/errors";
import type { Item, UploadBatch } from "../gen/scribe/v1/item_pb";
import { endBatch, isOpen, readBatches, slotOf } from "./batches";
import {
  type Awaited,
  awaitedIn,
  compare,
  type Held,
  notesOn,
} from "./compare";
import { keyOf } from "./digest";
import {
  batchIdOf,
  itemOfDocument,
  itemOfFolder,
  readItem,
  roundsOf,
} from "./earlier";
import { offerFor } from "./offered";
import type { Planned, Target } from "./plan";
import { withRetries } from "./retry";
import type { PageFiles, Selection } from "./selection";
import {
  measureDocument,
  measurePages,
  type Reading,
  sizeOf,
  type Source,
} from "./sources";

export interface Options {
  contextId: bigint;
  ignoreExistingOcr?: boolean;
  /** Adds the files even if they were added before. */
  again?: boolean;
}

export type ItemFacts = Pick<
  Item,
  "id" | "name" | "collection" | "folder" | "openBatchIds"
>;

/** An image's id, or the slot of a file that is to become one. */
type PageRef = bigint | string;

const BATCH_FILES = 1000;

export class Transfer {
  /** As last read. */
  batches: UploadBatch[] = [];
  /** By slot. */
  readonly sources = new Map<string, Source>();
  readonly notes = new Set<string>();
  /** Every item that the files went to, or were found in. */
  readonly items = new Map<string, ItemFacts>();
  /** Slots whose place a mended file has taken. */
  private readonly superseded = new Set<string>();
  /** A batch adds at the end. Each of these belongs before the first of its followers that exists. */
  private readonly misplaced: { slot: string; followers: () => PageRef[] }[] =
    [];

  constructor(private readonly options: Options) {}

  /** The files that are still to arrive. */
  get awaited(): Awaited[] {
    return awaitedIn(this.batches.filter(isOpen)).filter(
      ({ batch, file }) => !this.superseded.has(slotOf(batch, file)),
    );
  }

  get replacedFiles(): number {
    return this.superseded.size;
  }

  async refresh(): Promise<void> {
    const ids = this.batches.filter(isOpen).map(({ id }) => id);
    const fresh = new Map((await readBatches(ids)).map((it) => [it.id, it]));
    this.batches = this.batches.flatMap((batch) =>
      ids.includes(batch.id) ? (fresh.get(batch.id) ?? []) : batch,
    );
  }

  /** Takes on an item's open batches, and answers them. */
  async adopt(item: ItemFacts): Promise<UploadBatch[]> {
    const open = await readBatches(item.openBatchIds);
    this.items.set(item.id, item);
    open.forEach((batch) => this.keep(batch));
    return open;
  }

  /** Declares what the server lacks of one item. Safe to repeat. */
  async declare(planned: Planned, reading: Reading): Promise<void> {
    if (planned.document)
      return this.declareDocument(planned, planned.document, reading);
    const files = await this.measure(planned.pages, reading);
    const earlier = this.options.again
      ? undefined
      : await this.earlierItem(planned, files);
    if (earlier)
      await this.complete(earlier, files, !!planned.folder, reading.signal);
    else await this.start(planned, files, reading.signal);
  }

  /** Finds the missing files among some that were chosen again, whatever they are called now, and mended ones by name. */
  async supply(
    { pages, documents }: Selection,
    reading: Reading,
  ): Promise<void> {
    for (const batch of this.batches.filter(
      (it) => isOpen(it) && it.isDocument,
    ))
      for (const { file } of documents.filter(
        (it) => it.file.size === sizeOf(batch.files),
      ))
        this.supplyParts(batch, (await measureDocument(file, reading)).parts);

    for (const { id, folder } of this.items.values()) {
      const awaited = this.awaited.filter(
        ({ batch }) => batch.itemId === id && !batch.isDocument,
      );
      if (!awaited.length) continue;
      const offer = offerFor(awaited, folder, this.items.size === 1, pages);
      const [files, item] = [
        await this.measure(offer.pages, reading),
        await readItem(id),
      ];
      const wanted = compare(item, awaited, files).map((it) =>
        it.as === "awaited" || (it.as === "mended" && offer.mayReplace(it))
          ? it
          : undefined,
      );
      await this.add(item, files, wanted, reading.signal);
    }
  }

  /** Ends the batches that wait only for files whose place others have taken, and moves late pages to their places. */
  async arrange(): Promise<void> {
    const waiting = new Set(this.awaited.map(({ batch }) => batch.id));
    for (const batch of this.batches)
      if (isOpen(batch) && !batch.isDocument && !waiting.has(batch.id))
        await endBatch(batch, true);
    await this.refresh();

    const ids = new Map(
      this.batches.flatMap((batch) =>
        batch.files.map(
          (file) => [slotOf(batch, file), file.itemImageId] as const,
        ),
      ),
    );
    const idOf = (page: PageRef) =>
      typeof page === "string" ? ids.get(page) : page;
    for (const late of this.misplaced.filter(({ slot }) => idOf(slot))) {
      const beforeImageId = late.followers().map(idOf).find(Boolean);
      if (beforeImageId)
        await api.project
          .movePage({ itemImageId: idOf(late.slot), beforeImageId })
          .catch((error: unknown) =>
            this.notes.add(
              `${this.sources.get(late.slot)?.filename} is the last page, since it could not be moved. ${describeError(error)}`,
            ),
          );
      this.misplaced.splice(this.misplaced.indexOf(late), 1);
    }
  }

  private measure(pages: PageFiles[], reading: Reading): Promise<Source[]> {
    const { ignoreExistingOcr } = this.options;
    return measurePages(
      pages.map((page) =>
        ignoreExistingOcr ? { ...page, ocr: undefined } : page,
      ),
      reading,
    );
  }

  private keep(batch: UploadBatch): void {
    const at = this.batches.findIndex(({ id }) => id === batch.id);
    this.batches =
      at < 0 ? [...this.batches, batch] : this.batches.with(at, batch);
  }

  private async earlierItem(
    planned: Planned,
    files: Source[],
  ): Promise<Item | undefined> {
    if (planned.itemId) return readItem(planned.itemId);
    if (planned.folder) return itemOfFolder(planned.folder, files);
    return (await roundsOf(await this.keyOf(planned, files))).item;
  }

  private async declareDocument(
    target: Target,
    file: File,
    reading: Reading,
  ): Promise<void> {
    const { parts, sha256 } = await measureDocument(file, reading);
    const earlier = this.options.again
      ? undefined
      : ((await itemOfDocument(sha256)) ??
        (await roundsOf(await this.keyOf(target, parts))).item);
    if (!earlier)
      return void (await this.start(target, parts, reading.signal, true));
    const batch = (await this.adopt(earlier)).find((it) => it.isDocument);
    if (batch) this.supplyParts(batch, parts);
    else this.notes.add(`${file.name} was added before, as “${earlier.name}”.`);
  }

  private supplyParts(batch: UploadBatch, parts: Source[]): void {
    if (
      batch.files.every(
        (file, at) => file.contentSha256 === parts[at]?.contentSha256,
      )
    )
      batch.files.forEach((file, at) =>
        this.sources.set(slotOf(batch, file), parts[at] as Source),
      );
  }

  /** A whole folder brings back no page that a person removed, and doubles none whose file has changed. */
  private async complete(
    item: Item,
    files: Source[],
    isFolder: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const awaited = awaitedIn(await readBatches(item.openBatchIds));
    const held = compare(item, awaited, files).map((it): Held => {
      const isOnlyNamesake =
        it.as === "changed" || (it.as === "mended" && !it.file.errorMessage);
      return !isFolder && (it.as === "removed" || isOnlyNamesake)
        ? { as: "new" }
        : it;
    });
    this.items.set(item.id, item);
    // Any other open batch may be a colleague's, and is not this upload's to wait for or cancel.
    for (const it of held) if ("batch" in it) this.keep(it.batch);
    for (const note of notesOn(held, files))
      this.notes.add(`“${item.name}” ${note}`);
    await this.add(item, files, held, signal);
  }

  /** Acts on the files that are awaited, mended or new. */
  private async add(
    item: Item,
    files: Source[],
    held: (Held | undefined)[],
    signal: AbortSignal,
  ): Promise<void> {
    const late: {
      file: Source;
      followers: () => PageRef[];
      replaces?: string;
    }[] = [];
    const refs = held.map((it): PageRef => {
      if (it?.as === "awaited") return slotOf(it.batch, it.file);
      return it && "image" in it ? it.image.id : 0n;
    });
    files.forEach((file, at) => {
      const it = held[at];
      if (it?.as === "awaited")
        this.sources.set(slotOf(it.batch, it.file), file);
      else if (it?.as === "new")
        late.push({ file, followers: () => refs.slice(at) });
      else if (it?.as === "mended") {
        const replaces = slotOf(it.batch, it.file);
        late.push({ file, followers: this.followersOf(it), replaces });
      }
    });
    if (!late.length) return;
    const target = {
      name: item.name,
      collection: "",
      folder: "",
      itemId: item.id,
    };
    const slots = await this.start(
      target,
      late.map(({ file }) => file),
      signal,
    );
    late.forEach(({ followers, replaces }, at) => {
      this.misplaced.push({ slot: slots[at] ?? "", followers });
      if (replaces) this.superseded.add(replaces);
    });
  }

  /** The pages after one that has not arrived. It may itself be late. */
  private followersOf({ batch, file }: Awaited): () => PageRef[] {
    const late = this.misplaced.find(
      ({ slot }) => slot === slotOf(batch, file),
    );
    return (
      late?.followers ??
      (() =>
        batch.files.slice(file.sequence).map((next) => slotOf(batch, next)))
    );
  }

  private keyOf(
    { name, collection, folder, itemId }: Target,
    files: Source[],
  ): Promise<string> {
    const { contextId, ignoreExistingOcr = false } = this.options;
    const digests = files.map(({ filename, contentSha256 }) => [
      filename,
      contentSha256,
    ]);
    return keyOf({
      name,
      collection,
      folder,
      itemId,
      contextId,
      ignoreExistingOcr,
      digests,
    });
  }

  /** Declares new batches, all on one item, and answers the slot of each file. */
  private async start(
    target: Target,
    files: Source[],
    signal: AbortSignal,
    isDocument = false,
  ): Promise<string[]> {
    const { contextId, ignoreExistingOcr } = this.options;
    const key = await this.keyOf(target, files);
    const { unused } = await roundsOf(key);
    const slots: string[] = [];
    let { itemId } = target;
    for (let part = 0; part * BATCH_FILES < files.length; part++) {
      signal.throwIfAborted();
      const sources = files.slice(part * BATCH_FILES, (part + 1) * BATCH_FILES);
      const request = {
        batchId: batchIdOf(key, unused, part),
        name: Array.from(target.name).slice(0, 255).join(""),
        collection: target.collection,
        folder: target.folder,
        itemId,
        contextId,
        files: sources.map(({ filename, size, contentSha256 }) => ({
          filename,
          size,
          contentSha256,
        })),
        document: isDocument ? { ignoreExistingOcr } : undefined,
      };
      const { batch, item } = await withRetries(
        () => api.items.startUploadBatch(request),
        signal,
      );
      if (!batch || !item) throw new Error("The upload could not be started.");
      itemId = item.id;
      this.items.set(item.id, item);
      this.keep(batch);
      for (const [at, file] of batch.files.entries()) {
        slots.push(slotOf(batch, file));
        this.sources.set(slotOf(batch, file), sources[at] as Source);
      }
    }
    return slots;
  }
}
