import { type ReactNode, useMemo, useState } from "react";
import { DialogForm } from "../../forms/FormDialog";
import { Input } from "../../forms/Input";
import type {
  ReplaceTextResponse,
  TextMatch,
} from "../../gen/scribe/v1/edition_pb";
import { Button, count, Notice } from "../../theme";
import { PageLinks } from "../PageLinks";
import { type Preview, replace } from "./calls";
import { chosenOf, type Found, matchesOf } from "./choice";
import { Wall } from "./Wall";

/** Between the search and the replacement: which matches, with what, and what that reopens. */
export function Choosing({
  preview,
  withItem,
  onDone,
}: {
  preview: Preview;
  withItem: boolean;
  onDone: (parts: ReplaceTextResponse[]) => void;
}): ReactNode {
  const found = useMemo(() => matchesOf(preview.pages), [preview]);
  const [unticked, setUnticked] = useState<ReadonlySet<TextMatch>>(new Set());
  const chosen = useMemo(
    () => chosenOf(preview.pages, unticked),
    [preview, unticked],
  );
  const [replaceWith, setReplaceWith] = useState("");
  /** Once it has begun, a second try must ask for the same. */
  const [pagesDone, setPagesDone] = useState<number>();
  const reopened = chosen.filter(({ reopens }) => reopens);

  function tick(some: readonly Found[], ticked: boolean): void {
    const next = new Set(unticked);
    for (const { match } of some) next[ticked ? "delete" : "add"](match);
    setUnticked(next);
  }

  async function submit(): Promise<ReplaceTextResponse[]> {
    if (!chosen.length) throw new Error("Tick at least one match.");
    return replace(preview, chosen, replaceWith, setPagesDone);
  }

  return (
    <DialogForm
      title="Replace text"
      verb={`${replaceWith ? "Replace" : "Remove"} ${count(found.length - unticked.size, "match", "matches")}`}
      danger={!replaceWith}
      submit={submit}
      onDone={onDone}
    >
      <fieldset className="choosing" disabled={pagesDone !== undefined}>
        <Input
          label="Replace with"
          dir="auto"
          maxLength={200}
          spellCheck={false}
          autoCapitalize="off"
          autoFocus
          value={replaceWith}
          onChange={(event) => setReplaceWith(event.target.value)}
          // The wall comes first, so a habitual Enter must not pass it by.
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        {preview.isCut && (
          <Notice tone="info">
            These are the first matches. Search again afterwards for the rest.
          </Notice>
        )}
        {reopened.length > 0 && (
          <Notice
            tone="warning"
            actions={
              <Button
                onClick={() =>
                  tick(
                    found.filter(({ page }) => page.reopens),
                    false,
                  )
                }
              >
                Leave them out
              </Button>
            }
          >
            This reopens {count(reopened.length, "approved page")}:{" "}
            <PageLinks pages={reopened} withItem={withItem} />.
          </Notice>
        )}
        <div className="ticking">
          <p>
            {count(found.length, "match", "matches")} on{" "}
            {count(preview.pages.length, "page")}. Untick those that are to
            stay.
          </p>
          <Button variant="quiet" onClick={() => tick(found, true)}>
            Tick all
          </Button>
          <Button variant="quiet" onClick={() => tick(found, false)}>
            Untick all
          </Button>
        </div>
        <Wall
          found={found}
          unticked={unticked}
          tick={tick}
          withItem={withItem}
        />
      </fieldset>
      {pagesDone !== undefined && (
        <progress
          aria-label="Pages done"
          max={chosen.length}
          value={pagesDone}
        />
      )}
    </DialogForm>
  );
}
