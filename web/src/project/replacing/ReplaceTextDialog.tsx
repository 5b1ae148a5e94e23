import { useMutation } from "@tanstack/react-query";
import { Search as SearchIcon } from "lucide-react";
import type { ReactNode } from "react";
import { totalOf } from "../../api/queries";
import { Fields } from "../../forms/action";
import { closeDialog } from "../../forms/dialogs";
import { Input } from "../../forms/Input";
import { Failure } from "../../forms/Loaded";
import { report } from "../../forms/report";
import type {
  MatchedPage,
  ReplaceTextResponse,
} from "../../gen/scribe/v1/edition_pb";
import { Button, Check, count, Dialog, Notice, Spinner } from "../../theme";
import { PageLinks } from "../PageLinks";
import type { ScopeProps } from "../scope";
import { preview, type Search } from "./calls";
import { Choosing } from "./Choosing";
import { Earlier } from "./Earlier";
import "./replacing.css";

function Replaced({
  scope,
  pages,
  parts,
}: ScopeProps & {
  pages: MatchedPage[];
  parts: ReplaceTextResponse[];
}): ReactNode {
  const among = (ids: bigint[]): MatchedPage[] =>
    pages.filter(({ image }) => image && ids.includes(image.id));
  const reopened = among(parts.flatMap((part) => part.reopenedImageIds));
  const skipped = totalOf(parts, "skipped");
  const withItem = !scope.selection.itemId;
  return (
    <>
      <p>
        Replaced {count(totalOf(parts, "replaced"), "match", "matches")} on{" "}
        {count(totalOf(parts, "pages"), "page")}.
        {reopened.length > 0 && (
          <>
            {" "}
            Reopened: <PageLinks pages={reopened} withItem={withItem} />.
          </>
        )}
      </p>
      {skipped > 0 && (
        <Notice tone="warning">
          Left out {count(skipped, "match", "matches")} whose line or page had
          changed since the search:{" "}
          <PageLinks
            pages={among(parts.flatMap((part) => part.skippedImageIds))}
            withItem={withItem}
          />
          .
        </Notice>
      )}
      <Earlier scope={scope} />
    </>
  );
}

export function ReplaceTextDialog({ scope }: ScopeProps): ReactNode {
  const { mutate, data, error, isPending, reset } = useMutation({
    mutationFn: (search: Search) => preview(scope, search),
  });
  return (
    <Dialog
      title={`Replace text in \u2068${scope.name}\u2069`}
      wide
      onClose={closeDialog}
    >
      <form
        className="finding"
        role="search"
        // The wall is always that of what the form says.
        onChange={reset}
        onSubmit={(event) => {
          const fields = Fields.of(event);
          mutate({
            find: fields.exact("find"),
            ignoreCase: fields.checked("ignoreCase"),
            insideWords: fields.checked("insideWords"),
          });
        }}
      >
        <Input
          label="Find"
          name="find"
          dir="auto"
          required
          maxLength={200}
          spellCheck={false}
          autoCapitalize="off"
        />
        <Button
          type="submit"
          variant={data?.pages.length ? "plain" : "primary"}
          aria-busy={isPending}
        >
          {isPending ? <Spinner /> : <SearchIcon aria-hidden />} Show the
          matches
        </Button>
        <div>
          <Check label="In any case" name="ignoreCase" />
          <Check label="Also inside words" name="insideWords" />
        </div>
      </form>
      <Failure error={error} />
      {data?.pages.length === 0 && (
        <Notice tone="info">Nothing matches.</Notice>
      )}
      {data?.pages.length ? (
        <Choosing
          key={data.replacementId}
          preview={data}
          withItem={!scope.selection.itemId}
          onDone={(parts) =>
            report(
              "Replaced",
              <Replaced scope={scope} pages={data.pages} parts={parts} />,
            )
          }
        />
      ) : (
        <Earlier scope={scope} />
      )}
    </Dialog>
  );
}
