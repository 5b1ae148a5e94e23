import { api, SLOW_CALL } from "../../api/clients";
import type {
  MatchedPage,
  ReplaceTextResponse,
  UndoReplacementResponse,
} from "../../gen/scribe/v1/edition_pb";
import { randomHex } from "../../state/randomHex";
import type { Scope } from "../scope";

export interface Search {
  find: string;
  ignoreCase: boolean;
  insideWords: boolean;
}

export interface Preview {
  search: Search;
  pages: MatchedPage[];
  /** There are more matches than one replacement takes. */
  isCut: boolean;
  replacementId: string;
}

const MOST_MATCHES = 50_000;
const PAGES_A_CALL = 100;

function randomUuid(): string {
  return [4, 2, 2, 2, 6].map(randomHex).join("-");
}

export async function preview(
  { selection }: Scope,
  search: Search,
): Promise<Preview> {
  const pages: MatchedPage[] = [];
  let [pageToken, matches] = ["", 0];
  do {
    const part = await api.editions.previewReplacement({
      selection,
      ...search,
      pageToken,
    });
    pages.push(...part.pages);
    matches += part.pages.flatMap(({ lines }) =>
      lines.flatMap((line) => line.matches),
    ).length;
    pageToken = part.nextPageToken;
  } while (pageToken && matches < MOST_MATCHES);
  return { search, pages, isCut: !!pageToken, replacementId: randomUuid() };
}

/** It can be called again after a failure: the server changes no page twice for one preview. */
export async function replace(
  { search: { find }, replacementId }: Preview,
  chosen: readonly MatchedPage[],
  replaceWith: string,
  onProgress: (pages: number) => void,
): Promise<ReplaceTextResponse[]> {
  const parts = [];
  for (let at = 0; at < chosen.length; at += PAGES_A_CALL) {
    onProgress(at);
    const pages = chosen
      .slice(at, at + PAGES_A_CALL)
      .map(({ image, lines, reopens }) => ({
        itemImageId: image?.id,
        lines,
        reopen: reopens,
      }));
    parts.push(
      await api.editions.replaceText(
        { replacementId, find, replaceWith, pages },
        SLOW_CALL,
      ),
    );
  }
  return parts;
}

export async function undo(
  replacementId: string,
): Promise<UndoReplacementResponse[]> {
  const parts = [];
  do
    parts.push(
      await api.editions.undoReplacement({ replacementId }, SLOW_CALL),
    );
  while (parts.at(-1)?.hasMore);
  return parts;
}
