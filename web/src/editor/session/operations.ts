/** What a person asks of the server from the editor. */
import { api, SLOW_CALL } from "../../api/clients";
import { contextsQuery, queryClient, stillThere } from "../../api/queries";
import { download } from "../../api/download";
import type { AnnotationExportFormat } from "../../gen/scribe/v1/annotation_pb";
import { withConfidence, withModelReading } from "../model/amending";
import { readAnnotation } from "../model/annotation";
import { changed } from "../model/edits";
import { byKey, type Entry, writePage } from "../model/page";
import type { Session } from "./Session";

/** The server knows how many annotations a page may have. Lines that change meanwhile are left as they are. */
export function splitPageIntoWords(session: Session): Promise<void> {
  return session.run("Making word boxes", async () => {
    const { page, entries: sent } = session;
    const { annotationPageJson } = await api.annotations.splitPageIntoWords({
      itemImageId: page.itemImageId,
      annotationPageJson: writePage(page.draft.base, sent),
    });
    const result = byKey(page.read(annotationPageJson, 0n).entries);
    const entries = session.entries.map((entry) => {
      const words = result.get(entry.key)?.words;
      return words?.length && entry === byKey(sent).get(entry.key)
        ? { ...entry, words }
        : entry;
    });
    page.dispatch({ type: "edit", entries, separable: true });
  });
}

export function transcribeLine(session: Session, line: Entry): Promise<void> {
  return session.run(
    `Reading line ${session.state.lines.indexOf(line) + 1}`,
    async () => {
      const request = {
        itemImageId: session.page.itemImageId,
        scope: "line",
        annotationJson: line.json,
        contextId: stillThere(
          session.contextId,
          await queryClient.fetchQuery(contextsQuery).catch(() => []),
        ),
      };
      const read = readAnnotation(
        (await api.annotations.enrichAnnotation(request, SLOW_CALL))
          .annotationJson,
        session.canvas,
      );
      if (byKey(session.entries).get(line.key)?.text !== line.text)
        throw new Error(
          "The line changed while it was being read, so it was left as it is.",
        );
      if (!read.text)
        return session.say("warning", "The model found no text in this line.");
      if (read.text === line.text)
        return session.say("info", "The model reads this line the same way.");
      session.edit(
        changed(session.entries, line.key, (old) =>
          withConfidence(withModelReading(old, read.text), read.confidence),
        ),
      );
    },
  );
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
      "That version is restored. The text that it replaced stays in the history.",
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
  readingText: boolean,
): Promise<void> {
  return onSavedPage(session, "Exporting", async (page) => {
    const { filename, content, mediaType } =
      await api.annotations.exportAnnotationPage({
        ...page,
        format,
        readingText,
      });
    download(filename, content, mediaType);
  });
}
