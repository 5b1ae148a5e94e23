/** Generated clients that note each RPC which has answered without an error. */

import type { DescService } from "@bufbuild/protobuf";
import {
  type Client,
  createClient,
  type Interceptor,
} from "@connectrpc/connect";
import {
  compressionGzip,
  createConnectTransport,
} from "@connectrpc/connect-node";
import { AnnotationService } from "./gen/scribe/v1/annotation_pb";
import { AuthService } from "./gen/scribe/v1/auth_pb";
import { ContextService } from "./gen/scribe/v1/context_pb";
import { EditionService } from "./gen/scribe/v1/edition_pb";
import { ItemService } from "./gen/scribe/v1/item_pb";
import { ImageProcessingService } from "./gen/scribe/v1/processing_pb";
import { ProjectService } from "./gen/scribe/v1/project_pb";
import { TranscriptionService } from "./gen/scribe/v1/transcription_pb";
import { WebhookService } from "./gen/scribe/v1/webhook_pb";
import { WorkspaceService } from "./gen/scribe/v1/workspace_pb";

const SERVICES = {
  pages: AnnotationService,
  auth: AuthService,
  contexts: ContextService,
  editions: EditionService,
  items: ItemService,
  processing: ImageProcessingService,
  project: ProjectService,
  jobs: TranscriptionService,
  webhooks: WebhookService,
  workspaces: WorkspaceService,
};

export const RPCS: string[] = Object.values<DescService>(SERVICES).flatMap(
  ({ methods }) => methods.map(({ name }) => name),
);

export type Api = {
  [Name in keyof typeof SERVICES]: Client<(typeof SERVICES)[Name]>;
};

export function connect(
  baseUrl: string,
  binary: boolean,
  headers: Record<string, string>,
  answered: Set<string>,
): Api {
  const interceptor: Interceptor = (next) => async (request) => {
    for (const [name, value] of Object.entries(headers))
      request.header.set(name, value);
    const response = await next(request);
    answered.add(request.method.name);
    return response;
  };
  const transport = createConnectTransport({
    baseUrl,
    httpVersion: "1.1",
    useBinaryFormat: binary,
    sendCompression: compressionGzip,
    jsonOptions: { ignoreUnknownFields: false },
    interceptors: [interceptor],
  });
  const clients = Object.entries<DescService>(SERVICES).map(
    ([name, service]) => [name, createClient(service, transport)],
  );
  return Object.fromEntries(clients) as Api;
}
