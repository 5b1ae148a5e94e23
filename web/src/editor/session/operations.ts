/** What a person asks of the server from the editor. */
import { api, SLOW_CALL } from "../../api/clients";
import { download } from "../../api/download";
import type { AnnotationExportFormat } from "../../gen/scribe/v1/annotation_pb";
import { readAnnotation, withConfidence, withText } from "../model/annotation";
import { applied, difference } from "../model/changes";
import { annotationAt, changed, reshaped, type Target } from "../model/edits";
import { type Box, centre, distance, least } from "../model/geometry";
import { byKey, type Entries, type Entry, writePage } from "../model/page";
import { tokens, wordsBefore } from "../model/words";
import type { Session } from "./Session";

interface DraftRequest {
  itemImageId: bigint;
  annotationPageJson: string;
}

const TYPED_MEANWHILE =
  "The line changed in the meantime, so it was left as it is. Try again.";

/** Sends the draft through an RPC, and makes the result one undoable edit on whatever the draft has become. */
function transform(
  session: Session,
  busy: string,
  call: (request: DraftRequest) => Promise<{ annotationPageJson: string }>,
  finish: (result: Entries) => void = (result) => session.edit(result),
): Promise<void> {
  return session.run(busy, async () => {
    const { page, entries: sent } = session;
    const reply = await call({
      itemImageId: page.itemImageId,
      annotationPageJson: writePage(page.draft.base, sent),
    });
    const changes = difference(
      sent,
      page.read(reply.annotationPageJson, 0n).entries,
    );
    const overtaken = [...changes.entries].some(
      ([key, { before }]) =>
        before?.text !== byKey(session.entries).get(key)?.text,
    );
    if (overtaken) throw new Error(TYPED_MEANWHILE);
    finish(applied(changes, session.entries, session.canvas));
  });
}

/** At the caret, or in the middle when the caret is at either end. */
export async function splitLine(
  session: Session,
  line: Entry,
  inText: boolean,
): Promise<void> {
  const { selected, caret } = session.state;
  const before = selected?.word
    ? line.words.findIndex(({ key }) => key === selected.word)
    : wordsBefore(line, caret.start);
  const splitAtWord =
    before < Math.max(line.words.length, tokens(line.text).length) ? before : 0;
  await transform(
    session,
    "Splitting the line",
    (draft) =>
      api.annotations.splitLineIntoTwoLines({
        ...draft,
        selectedAnnotationId: line.id,
        splitAtWord,
      }),
    (result) => {
      session.edit(result);
      const { lines } = session.state;
      const second = lines[lines.findIndex(({ key }) => key === line.key) + 1];
      if (second) session.select({ key: second.key }, undefined, inText);
    },
  );
}

/** `lines` are in reading order. The caret lands on the seam. */
export function joinLines(
  session: Session,
  lines: Entries,
  inText: boolean,
): Promise<void> {
  const selectedAnnotationIds = lines.map(({ id }) => id);
  return transform(
    session,
    "Joining the lines",
    (draft) => api.annotations.joinLines({ ...draft, selectedAnnotationIds }),
    (result) => {
      const [first] = lines;
      session.edit(result);
      if (first)
        session.select(
          { key: first.key },
          { start: first.text.length, end: first.text.length },
          inText,
        );
    },
  );
}

export function joinWords(
  session: Session,
  words: readonly Target[],
): Promise<void> {
  const selectedAnnotationIds = words.flatMap(
    (word) => annotationAt(session.entries, word)?.id ?? [],
  );
  return transform(session, "Joining the words", (draft) =>
    api.annotations.joinWordsIntoLine({ ...draft, selectedAnnotationIds }),
  );
}

/** With `drawn`, the nearest of the new words takes that box. */
export function splitIntoWords(
  session: Session,
  line: Entry,
  drawn?: Box,
): Promise<void> {
  return transform(
    session,
    "Making word boxes",
    (draft) =>
      api.annotations.splitLineIntoWords({
        ...draft,
        selectedAnnotationId: line.id,
      }),
    (result) => {
      const word =
        drawn &&
        least(byKey(result).get(line.key)?.words ?? [], ({ box }) =>
          distance(centre(box), centre(drawn)),
        );
      session.edit(
        drawn && word
          ? reshaped(result, { key: line.key, word: word.key }, drawn)
          : result,
      );
    },
  );
}

export function splitPageIntoWords(session: Session): Promise<void> {
  return transform(session, "Making word boxes", (draft) =>
    api.annotations.splitPageIntoWords(draft),
  );
}

export function transcribeLine(session: Session, line: Entry): Promise<void> {
  return session.run("Reading the line", async () => {
    const request = {
      itemImageId: session.page.itemImageId,
      scope: "line",
      annotationJson: line.json,
      contextId: session.contextId,
    };
    const read = readAnnotation(
      (await api.annotations.enrichAnnotation(request, SLOW_CALL))
        .annotationJson,
      session.canvas,
    );
    if (byKey(session.entries).get(line.key)?.text !== line.text)
      throw new Error(TYPED_MEANWHILE);
    if (!read.text)
      return session.say("warning", "The model found no text in this line.");
    if (read.text === line.text)
      return session.say("info", "The model reads this line the same way.");
    session.edit(
      changed(session.entries, line.key, (old) =>
        withConfidence(withText(old, read.text), read.confidence),
      ),
    );
  });
}

/** Runs `action` once everything on screen is saved. */
function onSavedPage(
  session: Session,
  busy: string,
  action: (page: {
    itemImageId: bigint;
    expectedRevision: bigint;
  }) => Promise<void>,
): Promise<void> {
  return session.run(busy, async () =>
    action({
      itemImageId: session.page.itemImageId,
      expectedRevision: await session.page.savedRevision(),
    }),
  );
}

export function transcribeLayout(
  session: Session,
  contextId: bigint,
): Promise<void> {
  return onSavedPage(
    session,
    "Starting the transcription",
    async ({ itemImageId }) => {
      await api.transcription.createTranscriptionJob({
        itemImageId,
        contextId,
      });
      session.linkedContextId = 0n;
      await session.jobs.refresh();
    },
  );
}

export function reprocess(session: Session, contextId: bigint): Promise<void> {
  return onSavedPage(session, "Finding the lines again", async (page) => {
    await api.processing.reprocessItemImage({ ...page, contextId }, SLOW_CALL);
    session.linkedContextId = 0n;
    session.page.dispatch({ type: "forget-steps" });
    await Promise.all([session.page.refresh(), session.jobs.refresh()]);
  });
}

export function cancelJob(session: Session, jobId: bigint): Promise<void> {
  return session.run("Stopping the transcription", async () => {
    await api.transcription.cancelTranscriptionJob({ jobId });
    await session.jobs.refresh();
  });
}

export function restore(session: Session, revision: bigint): Promise<void> {
  return onSavedPage(session, "Restoring", async (page) => {
    const restored = await api.annotations.restorePageRevision({
      ...page,
      revision,
    });
    session.page.dispatch({ type: "forget-steps" });
    session.page.dispatch({
      type: "remote",
      snapshot: session.page.read(
        restored.annotationPageJson,
        restored.revision,
      ),
    });
    session.say(
      "success",
      `Revision ${revision} is restored. The text that it replaced stays in the history.`,
    );
  });
}

export function publish(session: Session): Promise<void> {
  return onSavedPage(session, "Publishing", async (page) => {
    const { publishedRevision } =
      await api.annotations.publishItemImageEdits(page);
    session.page.set({ publishedRevision });
  });
}

export function unpublish(session: Session): Promise<void> {
  return session.run("Withdrawing the page", async () => {
    await api.annotations.unpublishItemImage({
      itemImageId: session.page.itemImageId,
    });
    session.page.set({ publishedRevision: 0n });
  });
}

export function markGroundTruth(
  session: Session,
  marked: boolean,
): Promise<void> {
  return onSavedPage(session, "Marking the page", async (page) => {
    session.page.set({
      groundTruth: (await api.annotations.markGroundTruth({ ...page, marked }))
        .marked,
    });
  });
}

export function exportPage(
  session: Session,
  format: AnnotationExportFormat,
): Promise<void> {
  return onSavedPage(session, "Exporting", async (page) => {
    const { filename, content, mediaType } =
      await api.annotations.exportAnnotationPage({ ...page, format });
    download(filename, content, mediaType);
  });
}
