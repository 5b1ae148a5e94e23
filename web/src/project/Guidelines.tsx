import { queryOptions, useQuery } from "@tanstack/react-query";
import { BookOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../api/clients";
import type { Guidelines as Written } from "../gen/scribe/v1/project_pb";
import { Button, Dialog, formatDate } from "../theme";
import type { Selection } from "./scope";
import "./team.css";

/** Those that hold for some items, or without a selection all of them. */
export function guidelinesQuery(selection?: Selection) {
  return queryOptions({
    queryKey: ["guidelines", selection],
    queryFn: async () =>
      (await api.project.listGuidelines({ selection })).guidelines,
  });
}

export function reachOf(collection: string): string {
  return collection || "The whole library";
}

export function GuidelinesText({
  guidelines,
}: {
  guidelines: Written[];
}): ReactNode {
  return (
    <div
      className="guidelines"
      role="group"
      aria-label="Text of the guidelines"
      tabIndex={0}
    >
      {guidelines.map(({ collection, text, authorName, updatedAt }) => (
        <section key={collection}>
          <h3>
            <bdi>{reachOf(collection)}</bdi>
          </h3>
          <p className="text">{text}</p>
          <small className="muted">
            <bdi>{authorName}</bdi>, {formatDate(updatedAt)}
          </small>
        </section>
      ))}
    </div>
  );
}

/** A button that opens the guidelines which hold for an item, or nothing if there are none. It works outside the shell. */
export function Guidelines({ itemId }: { itemId: string }): ReactNode {
  const { data, refetch } = useQuery(guidelinesQuery({ itemId }));
  const [open, setOpen] = useState(false);
  if (!data?.length) return null;
  function show(): void {
    setOpen(true);
    void refetch();
  }
  return (
    <>
      <Button
        variant="quiet"
        className="guidelines-button"
        icon={BookOpen}
        aria-label="Guidelines"
        title="Guidelines"
        onClick={show}
      >
        <span>Guidelines</span>
      </Button>
      {open && (
        <Dialog title="Guidelines" onClose={() => setOpen(false)}>
          <GuidelinesText guidelines={data} />
        </Dialog>
      )}
    </>
  );
}
