import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../api/clients";
import { totalOf } from "../../api/queries";
import { useAction } from "../../forms/action";
import { Failure } from "../../forms/Loaded";
import { Button, count, formatTime, Notice, Spinner } from "../../theme";
import type { ScopeProps } from "../scope";
import { undo } from "./calls";

/** The latest replacements, each of which can be taken back whole. */
export function Earlier({ scope: { selection } }: ScopeProps): ReactNode {
  const { data = [], error } = useQuery({
    queryKey: ["replacements", selection],
    queryFn: async () =>
      (await api.editions.listReplacements({ selection })).replacements,
  });
  const undoing = useAction(undo);
  const parts = undoing.data;
  const kept = totalOf(parts ?? [], "kept");
  return (
    <>
      <Failure error={error ?? undoing.error} />
      {parts && (
        <Notice tone={kept ? "warning" : "success"}>
          Took back {count(totalOf(parts, "restored"), "match", "matches")} on{" "}
          {count(totalOf(parts, "pages"), "page")}.
          {kept > 0 &&
            ` Left ${count(kept, "match", "matches")} that someone has changed or approved since.`}
        </Notice>
      )}
      {data.length > 0 && (
        <section className="replacements">
          <h3>Latest replacements</h3>
          <ul>
            {data.map(
              ({
                id,
                find,
                replaceWith,
                authorName,
                createdAt,
                replaced,
                pages,
                undone,
              }) => (
                <li key={id}>
                  <div>
                    “<bdi>{find}</bdi>”{" "}
                    {replaceWith ? (
                      <>
                        to “<bdi>{replaceWith}</bdi>”
                      </>
                    ) : (
                      "removed"
                    )}
                    <small className="muted">
                      {count(replaced, "match", "matches")} on{" "}
                      {count(pages, "page")} · <bdi>{authorName}</bdi> ·{" "}
                      {formatTime(createdAt)}
                    </small>
                  </div>
                  {undone ? (
                    <span className="badge">Undone</span>
                  ) : (
                    <Button
                      icon={Undo2}
                      aria-label={`Undo the replacement of ${find}`}
                      onClick={() => undoing.isPending || undoing.mutate(id)}
                    >
                      Undo{" "}
                      {undoing.isPending && undoing.variables === id && (
                        <Spinner />
                      )}
                    </Button>
                  )}
                </li>
              ),
            )}
          </ul>
        </section>
      )}
    </>
  );
}
