import { createParser } from "eventsource-parser";
import { workspaceHeaders } from "./workspace";

export interface ScribeEvent {
  /** Without the `dev.scribe.` prefix. `stream.ready` opens every connection: reload what you show when it comes. */
  type: string;
  data: {
    itemId?: string;
    itemImageId?: number;
    revision?: number;
    jobId?: number;
  } & Record<string, unknown>;
}

export interface EventFilter {
  itemImageId?: bigint;
  /** Without the prefix. */
  types?: string[];
}

export const PREFIX = "dev.scribe.";
/** These come with every save or line. */
export const FREQUENT_EVENTS = [
  "annotations.saved",
  "transcription.task.started",
  "transcription.task.completed",
];
export const OCCASIONAL_EVENTS = [
  "items.created",
  "items.deleted",
  "transcription.completed",
  "transcription.failed",
  "transcription.canceled",
  "annotations.reprocessed",
  "annotations.published",
  "annotations.unpublished",
  "items.changed",
  "pages.reviewed",
];

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 15_000;
/** The server writes a keep-alive well within this, so a silent stream is a dead one. */
const SILENCE_MS = 60_000;

/**
 * Follows the workspace's events until the returned function is called, resuming after every break.
 *
 * A hidden tab lets go of its stream: over HTTP/1.1 a browser has six connections to a server, and six open tabs
 * would leave none for saving.
 */
export function followEvents(
  filter: EventFilter,
  onEvent: (event: ScribeEvent) => void,
): () => void {
  const query = new URLSearchParams();
  if (filter.itemImageId)
    query.set("item_image_id", String(filter.itemImageId));
  if (filter.types)
    query.set("type", filter.types.map((type) => PREFIX + type).join(","));
  let cursor = "";
  let delay = FIRST_RETRY_MS;
  let connection: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function restartAfter(ms: number): void {
    clearTimeout(timer);
    timer = setTimeout(restart, ms);
  }

  async function read(signal: AbortSignal): Promise<void> {
    const headers = {
      ...workspaceHeaders(),
      ...(cursor && { "Last-Event-ID": cursor }),
    };
    const response = await fetch(`/v1/events?${query}`, {
      headers,
      signal,
      cache: "no-store",
    });
    // A cursor from before the database was restored lies in the future.
    if (response.status === 400) cursor = "";
    if (!response.ok || !response.body) return;
    const parser = createParser({
      onEvent({ id, event = "", data }) {
        cursor = id ?? cursor;
        delay = FIRST_RETRY_MS;
        const payload = JSON.parse(data) as { data?: ScribeEvent["data"] };
        onEvent({ type: event.slice(PREFIX.length), data: payload.data ?? {} });
      },
    });
    const reader = response.body
      .pipeThrough(new TextDecoderStream())
      .getReader();
    for (
      let chunk = await reader.read();
      !chunk.done && !signal.aborted;
      chunk = await reader.read()
    ) {
      restartAfter(SILENCE_MS);
      parser.feed(chunk.value);
    }
  }

  function stop(): void {
    clearTimeout(timer);
    connection?.abort();
  }

  function restart(): void {
    stop();
    if (document.hidden) return;
    connection = new AbortController();
    const { signal } = connection;
    const retry = (): void => {
      if (signal.aborted) return;
      restartAfter(delay * (0.5 + Math.random() / 2));
      delay = Math.min(delay * 2, LAST_RETRY_MS);
    };
    restartAfter(SILENCE_MS);
    read(signal).then(retry, retry);
  }

  addEventListener("online", restart);
  document.addEventListener("visibilitychange", restart);
  restart();
  return () => {
    removeEventListener("online", restart);
    document.removeEventListener("visibilitychange", restart);
    stop();
  };
}
