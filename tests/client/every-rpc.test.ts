import assert from "node:assert/strict";
import { createHash, createHmac, randomUUID } from "node:crypto";
import { after, before, describe, it } from "node:test";
import { Code } from "@connectrpc/connect";
import { type Api, connect, RPCS } from "./api";
import {
  AnnotationExportFormat,
  AnnotationGranularity,
} from "./gen/scribe/v1/annotation_pb";
import {
  FileKind,
  PageState,
  UploadBatchStatus,
} from "./gen/scribe/v1/item_pb";
import { TranscriptionJobStatus } from "./gen/scribe/v1/transcription_pb";
import { PAGE, type Repository, SIZE, startRepository } from "./repository";
import { type Scribe, startScribe } from "./scribe";

const FILE = {
  filename: "page.png",
  size: BigInt(PAGE.length),
  contentSha256: createHash("sha256").update(PAGE).digest("hex"),
};
const HOCR = `<html xmlns="http://www.w3.org/1999/xhtml"><body>
  <div class="ocr_page" title="bbox 0 0 ${SIZE.width} ${SIZE.height}">
    <span class="ocr_line" title="bbox 30 30 690 95">one two three four</span>
    <span class="ocr_line" title="bbox 30 105 690 170">five six</span>
  </div></body></html>`;

function annotations(
  page: string,
  granularity = "line",
): { id: string; body: { value: string }[] }[] {
  return JSON.parse(page).items.filter(
    (item: { textGranularity: string }) => item.textGranularity === granularity,
  );
}

const texts = (page: string, granularity?: string) =>
  annotations(page, granularity).map(({ body }) => body[0].value);

let repository: Repository;
let scribe: Scribe;

before(async () => {
  repository = await startRepository();
  scribe = await startScribe(repository.settings);
});

after(async () => {
  repository.stop();
  await scribe.stop();
});

for (const format of ["json", "binary"]) {
  describe(
    `a generated client that speaks ${format}`,
    { timeout: 240_000 },
    () => {
      const answered = new Set<string>();
      const as = (headers: Record<string, string>) =>
        connect(scribe.url, format === "binary", headers, answered);
      let api: Api;
      let workspaceId: bigint;
      let contextId: bigint;

      const withOcr = () =>
        api.processing.processHOCR({
          hocr: HOCR,
          imageData: PAGE,
          filename: "page.png",
          idempotencyKey: randomUUID(),
        });

      async function outcome(jobId: bigint) {
        let status;
        for await (const { job } of api.jobs.streamTranscriptionJob({ jobId }))
          status = job?.status;
        return status;
      }

      before(async () => {
        api = as(scribe.session);
        workspaceId = (await api.auth.getAuthMe({})).workspace!.id;
        const { contexts } = await api.contexts.listContexts({
          systemOnly: true,
        });
        contextId = contexts.find(({ name }) => name === "tesseract")!.id;
      });

      it("manages a workspace and its members", async () => {
        const { workspaces } = api;
        const workspaceId = (
          await workspaces.createWorkspace({ name: "Letters" })
        ).workspace!.workspace!.id;
        assert.equal(
          (await workspaces.updateWorkspace({ workspaceId, name: format }))
            .workspace?.name,
          format,
        );
        assert.ok(
          (await workspaces.listWorkspaces({})).workspaces.some(
            ({ workspace }) => workspace?.name === format,
          ),
        );
        const { member } = await workspaces.addWorkspaceMember({
          workspaceId,
          email: "reader@example.org",
          role: "read",
        });
        const userId = member!.user!.id;
        const changed = await workspaces.updateWorkspaceMember({
          workspaceId,
          userId,
          role: "transcriber",
        });
        assert.equal(changed.member?.role, "transcriber");
        const { link } = await workspaces.createJoinLink({
          workspaceId,
          role: "reviewer",
        });
        assert.deepEqual(
          (await workspaces.listJoinLinks({ workspaceId })).links,
          [link],
        );
        await workspaces.deleteJoinLink({ workspaceId, linkId: link!.id });
        await workspaces.deleteWorkspaceMember({ workspaceId, userId });
        assert.equal(
          (await workspaces.listWorkspaceMembers({ workspaceId })).members
            .length,
          1,
        );
      });

      it("manages keys, secrets and review links", async () => {
        const { auth } = api;
        const { key, apiKey } = await auth.createAPIKey({
          name: format,
          role: "read",
          scopes: ["items:read"],
        });
        const keyed = as({ "x-scribe-api-key": key });
        assert.equal((await keyed.auth.getAuthMe({})).authType, "api_key");
        assert.ok(
          (await auth.listAPIKeys({})).apiKeys.some(
            ({ id }) => id === apiKey?.id,
          ),
        );
        await auth.deleteAPIKey({ keyId: apiKey!.id });
        await assert.rejects(keyed.items.listItems({}), {
          code: Code.Unauthenticated,
        });

        const secret = {
          provider: "openai",
          name: format,
          apiKey: "not-a-real-key-1234",
          scope: "user",
        };
        const { providerSecret } = await auth.createProviderSecret(secret);
        assert.deepEqual(
          (await auth.listProviderSecrets({})).providerSecrets.map(
            ({ keyHint }) => keyHint,
          ),
          ["1234"],
        );
        await auth.deleteProviderSecret({ secretId: providerSecret!.id });

        const { itemImageId } = await withOcr();
        const review = {
          itemImageId,
          reviewerSubject: "r-1",
          reviewerName: "Reviewer",
        };
        const link = await as({
          authorization: `Bearer ${repository.token}`,
        }).auth.createEditorReviewToken(review);
        assert.match(link.reviewUrl, /\/auth\/review\?token=/);
      });

      it("chooses a context by a rule", async () => {
        const { contexts } = api;
        const system = (await contexts.getContext({ contextId })).context!;
        assert.ok(
          (await contexts.getModelCatalog({})).segmentationModels.some(
            ({ id }) => id === system.segmentationModel,
          ),
        );
        const own = (
          await contexts.createContext({
            context: { ...system, name: format, isDefault: false },
          })
        ).context!;
        const updated = await contexts.updateContext({
          context: { ...own, documentType: "letter" },
        });
        assert.equal(updated.context?.documentType, "letter");
        const conditions = [
          { field: "genre", operator: "eq", value: "letter" },
        ];
        const { rule } = await contexts.createSelectionRule({
          rule: { contextId: own.id, conditions },
        });
        assert.deepEqual(
          (await contexts.listSelectionRules({ contextId: own.id })).rules,
          [rule],
        );
        assert.equal(
          (
            await contexts.resolveContext({
              metadataJson: '{"genre": "letter"}',
            })
          ).context?.id,
          own.id,
        );
        await contexts.deleteSelectionRule({ ruleId: rule!.id });
        await contexts.deleteContext({ contextId: own.id });
        await assert.rejects(contexts.getContext({ contextId: own.id }), {
          code: Code.NotFound,
        });
      });

      it("uploads a scan and has it transcribed, again and again", async () => {
        const { items, jobs, pages, processing } = api;
        const batchId = randomUUID();
        const { item } = await items.startUploadBatch({
          batchId,
          contextId,
          files: [FILE, { ...FILE, filename: "lost.png" }],
        });
        const { image, transcriptionJobId: jobId } =
          await items.uploadItemImage({
            batchId,
            sequence: 1,
            imageData: PAGE,
          });
        const itemImageId = image!.id;
        assert.equal(
          (await items.getUploadBatch({ batchId })).batch?.completedFiles,
          1,
        );
        assert.equal(
          (await items.closeUploadBatch({ batchId })).batch?.status,
          UploadBatchStatus.COMPLETED,
        );
        assert.equal(await outcome(jobId), TranscriptionJobStatus.COMPLETED);
        assert.equal(
          (await jobs.getTranscriptionJob({ jobId })).job?.completedSegments,
          3,
        );
        assert.match(
          (await processing.getOCRRun({ itemImageId })).originalText,
          /harbour opens/,
        );
        assert.ok(
          (await api.contexts.getContextMetrics({ contextId })).metrics!
            .totalRuns > 0n,
        );

        const { annotationPageJson, revision } = await pages.getAnnotationPage({
          itemImageId,
        });
        const annotationJson = JSON.stringify(
          annotations(annotationPageJson)[1],
        );
        const line = await pages.enrichAnnotation({
          itemImageId,
          contextId,
          scope: "line",
          annotationJson,
        });
        assert.match(line.annotationJson, /ships come home/);
        const again = await processing.reprocessItemImage({
          itemImageId,
          contextId,
          expectedRevision: revision,
        });
        assert.equal(
          await outcome(again.transcriptionJobId),
          TranscriptionJobStatus.COMPLETED,
        );
        const third = await jobs.createTranscriptionJob({
          itemImageId,
          contextId,
        });
        assert.equal(
          (await jobs.cancelTranscriptionJob({ jobId: third.jobId })).job?.id,
          third.jobId,
        );
        assert.equal(
          (await jobs.listTranscriptionJobs({ itemImageId })).jobs.length,
          3,
        );
        assert.ok(
          (await items.listItemProviderCallAudits({ itemId: item!.id })).audits
            .length > 0,
        );
      });

      it("ingests by address, and manages items", async () => {
        const { items, processing } = api;
        const once = () => ({ contextId, idempotencyKey: randomUUID() });
        const { itemId, itemImageId } = await processing.processImageURL({
          imageUrl: `${repository.url}/page.png`,
          ...once(),
        });
        const imported = await items.importManifest({
          manifestUrl: `${repository.url}/manifest`,
          ...once(),
        });
        assert.equal(imported.item?.name, "Harbour notes");
        const name = `Brev fra øya ${format}`;
        await items.renameItem({ itemId, name });
        await items.setItemDocumentType({ itemId, documentType: "letter" });
        assert.equal(
          (await items.getItem({ itemId })).item?.documentType,
          "letter",
        );
        assert.deepEqual(
          (await items.listItems({ query: name })).items.map(({ id }) => id),
          [itemId],
        );
        assert.equal(
          JSON.parse(
            (await items.getEditorManifest({ itemImageId })).manifestJson,
          ).type,
          "Manifest",
        );
        assert.equal(
          (await items.getItemImage({ itemImageId })).itemName,
          name,
        );
        assert.equal(
          (await items.listItemImages({ itemId })).images[0]?.id,
          itemImageId,
        );
        const before = await items.getUsage({});
        await items.deleteItem({ itemId });
        assert.equal(
          (await items.getUsage({})).used?.items,
          before.used!.items - 1n,
        );

        const batchId = randomUUID();
        await items.startUploadBatch({ batchId, contextId, files: [FILE] });
        assert.equal(
          (await items.cancelUploadBatch({ batchId })).batch?.status,
          UploadBatchStatus.CANCELED,
        );
      });

      it("arranges files, sends a document, and searches", async () => {
        const files = [{ path: "Box/1.png", kind: FileKind.IMAGE }];
        assert.equal(
          (await api.items.arrangeFiles({ files })).pages[0]?.folder,
          "Box",
        );
        const sent = await fetch(`${scribe.url}/v1/documents/${format}`, {
          method: "PUT",
          headers: scribe.session,
          body: PAGE,
        });
        assert.equal(
          (
            await api.items.getDocument(
              (await sent.json()) as { itemId: string },
            )
          ).pages,
          1,
        );
        const { itemId } = await withOcr();
        assert.equal(
          (await api.items.search({ itemId, query: '"four five"' })).hits[0]
            .matchingLines,
          2,
        );
      });

      it("splits and joins lines and words", async () => {
        const { pages } = api;
        const { itemImageId } = await withOcr();
        const draft = {
          itemImageId,
          annotationPageJson: (await pages.getAnnotationPage({ itemImageId }))
            .annotationPageJson,
        };
        const ids = (page: string, granularity?: string) =>
          annotations(page, granularity).map(({ id }) => id);
        const lines = ids(draft.annotationPageJson);
        const first = { ...draft, selectedAnnotationId: lines[0] };
        assert.deepEqual(
          texts((await pages.splitLineIntoTwoLines(first)).annotationPageJson),
          ["one two", "three four", "five six"],
        );
        assert.equal(
          texts(
            (await pages.splitLineIntoWords(first)).annotationPageJson,
            "word",
          )[3],
          "four",
        );
        const joined = await pages.joinLines({
          ...draft,
          selectedAnnotationIds: lines,
        });
        assert.deepEqual(texts(joined.annotationPageJson), [
          "one two three four five six",
        ]);
        const { annotationPageJson } = await pages.splitPageIntoWords(draft);
        const selectedAnnotationIds = ids(annotationPageJson, "word").slice(4);
        const rejoined = await pages.joinWordsIntoLine({
          itemImageId,
          annotationPageJson,
          selectedAnnotationIds,
        });
        assert.ok(texts(rejoined.annotationPageJson).includes("five six"));
      });

      it("corrects, restores, approves and exports a page", async () => {
        const { items, pages } = api;
        const { itemId, itemImageId } = await withOcr();
        const start = await pages.searchAnnotations({
          itemImageId,
          granularity: AnnotationGranularity.ALL,
        });
        const annotationPageJson = start.annotationPageJson.replace(
          "five six",
          "five sixty",
        );
        const saved = await pages.saveAnnotationPage({
          itemImageId,
          annotationPageJson,
          expectedRevision: start.revision,
        });
        assert.equal(saved.correction?.levenshteinDistance, 2);
        const { id } = annotations(saved.annotationPageJson)[1];
        const { changes } = await pages.getPageChanges({
          itemImageId,
          sinceRevision: start.revision,
        });
        assert.match(changes!.annotations[0].annotationJson, /five sixty/);
        const repeated = await pages.savePageChanges({
          itemImageId,
          expectedRevision: saved.revision,
          changes: { annotations: changes!.annotations },
        });
        assert.equal(repeated.revision, saved.revision);
        assert.match(
          (await pages.getAnnotation({ itemImageId, id })).annotationJson,
          /five sixty/,
        );
        assert.deepEqual(
          (await pages.listPageRevisions({ itemImageId })).revisions.map(
            ({ cause }) => cause,
          ),
          ["save", "ingest"],
        );
        const original = { itemImageId, revision: start.revision };
        assert.equal(
          texts((await pages.getPageRevision(original)).annotationPageJson)[1],
          "five six",
        );
        const { revision } = await pages.restorePageRevision({
          ...original,
          expectedRevision: saved.revision,
        });

        const current = { itemImageId, expectedRevision: revision };
        const { content } = await pages.exportAnnotationPage({
          ...current,
          format: AnnotationExportFormat.PLAIN_TEXT,
        });
        assert.equal(
          Buffer.from(content).toString().trim(),
          "one two three four\nfive six",
        );
        assert.equal(
          (await pages.markGroundTruth({ ...current, marked: true })).marked,
          true,
        );
        assert.equal(
          Buffer.from(
            (await pages.exportGroundTruth({ itemId })).content,
          ).toString("latin1", 0, 2),
          "PK",
        );
        const expectedRevisions = [{ itemImageId, revision }];
        const { downloadUrl } = await items.prepareItemExport({
          itemId,
          expectedRevisions,
          format: AnnotationExportFormat.PLAIN_TEXT,
        });
        assert.match(
          await (
            await fetch(scribe.url + downloadUrl, { headers: scribe.session })
          ).text(),
          /five six/,
        );
      });

      it("publishes, and hears of it by webhook", async () => {
        const { items, pages, webhooks } = api;
        const { itemId, itemImageId } = await withOcr();
        const secret = randomUUID();
        const subscription = {
          targetUrl: `${repository.url}/hook`,
          secret,
          eventTypes: ["dev.scribe.annotations.published"],
        };
        const { webhook } = await webhooks.createWebhook({
          workspaceId,
          ...subscription,
        });
        assert.deepEqual(
          (await webhooks.listWebhooks({ workspaceId })).webhooks,
          [webhook],
        );

        const delivery = repository.nextDelivery(503);
        const { publicUrl } = await pages.publishItemImageEdits({
          itemImageId,
          expectedRevision: 1n,
        });
        const { headers, body } = await delivery;
        const signature = createHmac("sha256", secret)
          .update(`${headers["x-scribe-timestamp"]}.${body}`)
          .digest("hex");
        assert.equal(headers["x-scribe-signature"], `v1=${signature}`);
        assert.equal(JSON.parse(body).data.publicUrl, publicUrl);
        const { deliveries } = await webhooks.listWebhookDeliveries({
          workspaceId,
          webhookId: webhook!.id,
        });
        const resent = repository.nextDelivery(204);
        await webhooks.resendWebhookDelivery({
          workspaceId,
          deliveryId: deliveries[0].id,
        });
        assert.equal((await resent).body, body);
        await webhooks.deleteWebhook({ workspaceId, webhookId: webhook!.id });

        await pages.unpublishItemImage({ itemImageId });
        assert.equal((await fetch(publicUrl)).status, 404);
        assert.equal(
          (await fetch((await items.publishItem({ itemId })).manifestUrl))
            .status,
          200,
        );
        assert.equal(
          (await items.unpublishItem({ itemId })).unpublishedImages,
          1,
        );
      });

      it("opens the public site", async () => {
        const { site } = await api.site.updateSite({
          open: true,
          title: format,
        });
        assert.equal((await fetch(site!.url)).status, 200);
        await api.site.updateSite({ open: false });
        assert.equal((await api.site.getSite({})).site!.title, format);
      });

      it("runs a project", async () => {
        const { items, pages, project } = api;
        const { itemId, itemImageId } = await withOcr();
        const collection = `Box ${format}`;
        const selection = { collection };
        await project.describeItem({ itemId, collection });
        assert.equal(
          (await project.listCollections({ parent: collection })).whole?.items,
          1,
        );
        assert.equal(
          (
            await project.applyMetadataSheet(
              await project
                .exportMetadataSheet({ selection })
                .then(({ csv }) => ({ csv })),
            )
          ).unchanged,
          1,
        );
        await pages.markGroundTruth({
          itemImageId,
          expectedRevision: 1n,
          marked: true,
        });
        let compared = 0;
        for await (const { pagesDone } of project.compareContexts({
          selection,
          contexts: [{ contextId }],
        }))
          compared = pagesDone;
        assert.equal(compared, 1);

        const file = { filename: "page.png", imageData: PAGE };
        const { image } = await project.insertPage({
          ...file,
          itemId,
          contextId,
          idempotencyKey: randomUUID(),
        });
        await outcome(image!.jobId);
        assert.equal((await project.getJobSummary({ selection })).completed, 1);
        assert.equal(
          (await project.cancelJobs({ selection })).canceled +
            (await project.retryJobs({ selection })).queued,
          0,
        );
        await project.movePage({ itemImageId, beforeImageId: 0n });
        await project.relabelPage({ itemImageId, label: "last" });
        const { images } = (await items.getItem({ itemId })).item!;
        assert.equal(images[1].label, "last");
        await project.removePage({
          itemImageId: images[0].id,
          expectedRevision: images[0].revision,
        });
        await project.turnPage({
          itemImageId,
          expectedRevision: 1n,
          quarterTurns: 2,
        });
        await project.replacePageImage({
          ...file,
          itemImageId,
          expectedRevision: 2n,
          keepTurn: true,
        });

        const ocr = new TextEncoder().encode('<div class="ocr_page"/>');
        await project.updatePageText({
          itemImageId,
          expectedRevision: 3n,
          ocr,
          replaceEdits: true,
          dryRun: true,
        });

        assert.deepEqual((await project.listReturnedPages({})).pages, []);
        assert.ok((await project.getActivity({ selection })).csv.length > 0);

        const { guidelines } = await project.saveGuidelines({
          collection,
          text: "Keep the spelling",
        });
        assert.deepEqual(
          (await project.listGuidelines({ selection })).guidelines,
          [guidelines],
        );
        assert.equal((await project.assignItems({ selection })).items, 1);
        assert.equal(
          (await project.nextPage({ selection })).image?.id,
          itemImageId,
        );
        await project.openPage({ itemImageId, close: true });
        await project.setPageState({
          itemImageId,
          expectedRevision: 3n,
          state: PageState.APPROVED,
        });
        assert.equal(
          (await project.reprocessPages({ selection })).skippedEdited,
          1,
        );
        await project.withhold({ itemId, reason: "Not yet" });
        assert.equal(
          (await project.publishPages({ selection })).skippedWithheld,
          1,
        );
        await project.liftWithholding({ itemId });
        await project.setFieldPublic({ label: "Shelf", isPublic: true });
        await project.unlistCollection({ collection });
        await project.labelFromFileNames({ itemId });
        assert.equal(
          (await project.previewPublication({ selection })).items,
          1,
        );
        assert.equal(
          (
            await project.prepareBulkExport({
              selection,
              format: AnnotationExportFormat.ALTO_XML,
            })
          ).pages,
          1,
        );
      });

      it("replaces a word, takes that back, and carries a table", async () => {
        const { editions, pages } = api;
        const { itemId, itemImageId } = await withOcr();
        const selection = { itemId };
        const saved = await pages.getAnnotationPage({ itemImageId });
        const draft = JSON.parse(saved.annotationPageJson);
        const [find]: string[] = draft.items[1].body[0].value.split(" ");
        const found = await editions.previewReplacement({ selection, find });
        const replacementId = randomUUID();
        const { replaced } = await editions.replaceText({
          replacementId,
          find,
          replaceWith: "other",
          pages: [{ itemImageId, lines: found.pages[0].lines }],
        });
        const { replacements } = await editions.listReplacements({ selection });
        assert.equal(replacements[0].id, replacementId);
        const { restored } = await editions.undoReplacement({ replacementId });
        assert.ok(replaced > 0 && restored === replaced);

        const { width, height } = SIZE;
        draft.items[0].table = {
          rows: [0, height].map((y) => [0, y, width, y]),
          columns: [0, width].map((x) => [x, 0, x, height]),
        };
        await pages.saveAnnotationPage({
          itemImageId,
          expectedRevision: saved.revision + 2n,
          annotationPageJson: JSON.stringify(draft),
        });
        const carried = await editions.carryTable({
          itemImageId,
          tableId: draft.items[0].id,
          toImageIds: [(await withOcr()).itemImageId],
        });
        assert.equal(carried.pages[0].revision, 2n);
      });

      it("has had an answer from every RPC", () => {
        assert.deepEqual(
          RPCS.filter((name) => !answered.has(name)),
          [],
        );
      });
    },
  );
}
