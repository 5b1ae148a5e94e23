import { sha256 } from "hash-wasm";
import { type ReactNode, useState } from "react";
import { api, SLOW_CALL } from "../api/clients";
import { pageName } from "../api/items";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { ContextSelect } from "../ingest/ContextSelect";
import { keyOf } from "../ingest/digest";
import { randomHex } from "../state/randomHex";
import { imageOf, type PageProps } from "./pageDialogs";

export function InsertDialog({ image }: PageProps): ReactNode {
  const [contextId, setContextId] = useState(0n);
  // The same file sent again after a lost answer makes no second page.
  const [attempt] = useState(() => randomHex());
  async function submit(fields: Fields): Promise<unknown> {
    const file = await imageOf(fields);
    const idempotencyKey = await keyOf({
      attempt,
      contextId,
      filename: file.filename,
      sha256: await sha256(file.imageData),
    });
    return api.project.insertPage(
      {
        ...file,
        itemId: image.itemId,
        beforeImageId: image.id,
        contextId,
        idempotencyKey,
      },
      SLOW_CALL,
    );
  }
  return (
    <FormDialog title="Insert a page" verb="Insert" submit={submit}>
      <Input
        label="Image"
        hint={
          <>
            It goes before <bdi>{pageName(image)}</bdi>.
          </>
        }
        name="image"
        type="file"
        required
      />
      <ContextSelect contextId={contextId} onContext={setContextId} />
    </FormDialog>
  );
}
