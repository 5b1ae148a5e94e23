import { createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { AnnotationService } from "../gen/scribe/v1/annotation_pb";
import { AuthService } from "../gen/scribe/v1/auth_pb";
import { ContextService } from "../gen/scribe/v1/context_pb";
import { EditionService } from "../gen/scribe/v1/edition_pb";
import { HandService } from "../gen/scribe/v1/hand_pb";
import { ItemService } from "../gen/scribe/v1/item_pb";
import { ImageProcessingService } from "../gen/scribe/v1/processing_pb";
import { ProjectService } from "../gen/scribe/v1/project_pb";
import { SiteService } from "../gen/scribe/v1/site_pb";
import { TranscriptionService } from "../gen/scribe/v1/transcription_pb";
import { TrashService } from "../gen/scribe/v1/trash_pb";
import { WebhookService } from "../gen/scribe/v1/webhook_pb";
import { WorkspaceService } from "../gen/scribe/v1/workspace_pb";
import { workspaceHeaders } from "./workspace";

const inWorkspace: Interceptor = (next) => (request) => {
  for (const [name, value] of Object.entries(workspaceHeaders())) {
    if (!request.header.has(name)) request.header.set(name, value);
  }
  return next(request);
};

/** For calls that wait on a model or on another server. */
export const SLOW_CALL = { timeoutMs: 15 * 60_000 };

// Binary, because JSON would escape every quote of a page and inflate an image by a third.
export const TRANSPORT = {
  baseUrl: "/",
  useBinaryFormat: true,
  defaultTimeoutMs: 60_000,
  interceptors: [inWorkspace],
};
const transport = createConnectTransport(TRANSPORT);

export const api = {
  annotations: createClient(AnnotationService, transport),
  auth: createClient(AuthService, transport),
  contexts: createClient(ContextService, transport),
  editions: createClient(EditionService, transport),
  hands: createClient(HandService, transport),
  items: createClient(ItemService, transport),
  processing: createClient(ImageProcessingService, transport),
  project: createClient(ProjectService, transport),
  site: createClient(SiteService, transport),
  transcription: createClient(TranscriptionService, transport),
  trash: createClient(TrashService, transport),
  webhooks: createClient(WebhookService, transport),
  workspaces: createClient(WorkspaceService, transport),
};
