import { contextsQuery, queryClient } from "../api/queries";
import sampleUrl from "./sample.jpg";
import { startUpload } from "./UploadDialog";

export { sampleUrl };

/** Uploads a page of an invented book, for Tesseract, which every installation has without a download or a key. */
export async function addSample(): Promise<void> {
  const [response, contexts] = await Promise.all([
    fetch(sampleUrl),
    queryClient.fetchQuery(contextsQuery),
  ]);
  if (!response.ok)
    throw new Error("The sample could not be loaded. Reload and try again.");
  const contextId =
    contexts.find(({ name, userId }) => name === "tesseract" && !userId)?.id ??
    0n;
  const file = new File([await response.blob()], "sample.jpg");
  const target = {
    name: "The Ferry at Withy Sound",
    collection: "",
    folder: "",
    itemId: "",
  };
  startUpload([{ ...target, pages: [{ file, folder: "", path: file.name }] }], {
    contextId,
  });
}
