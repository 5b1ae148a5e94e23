import { contextsQuery, queryClient } from "../api/queries";
import type { Member } from "../app/member";
import { fromInput } from "./files";
import { startUpload } from "./FilesForm";
import sampleUrl from "./sample.jpg";

export { sampleUrl };

/** Uploads a page of an invented book, for Tesseract, which every installation has without a download or a key. */
export async function addSample(member: Member): Promise<void> {
  const [response, contexts] = await Promise.all([
    fetch(sampleUrl),
    queryClient.fetchQuery(contextsQuery),
  ]);
  if (!response.ok)
    throw new Error("The sample could not be loaded. Reload and try again.");
  const contextId =
    contexts.find(({ name, userId }) => name === "tesseract" && !userId)?.id ??
    0n;
  startUpload(
    member,
    fromInput([new File([await response.blob()], "sample.jpg")]),
    contextId,
    { name: "The Ferry at Withy Sound" },
  );
}
