import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { download } from "../../api/download";
import { Button, Notice } from "../../theme";
import type { Changes } from "../model/changes";
import { isLine } from "../model/page";
import { discardWork } from "../session/open";
import { keptChanges, type Place } from "../session/storage";

function textOf({ entries, order }: Changes): string {
  const lines = (order?.after ?? [...entries.keys()]).flatMap(
    (key) => entries.get(key)?.after ?? [],
  );
  return lines
    .filter(isLine)
    .map(({ text }) => `${text}\n`)
    .join("");
}

/** Unsaved work on a page that is gone. `own` is this tab's, in case the browser could not store it. */
export function LeftWork({
  place,
  own,
  onDiscard,
}: {
  place: Place;
  own?: Changes;
  onDiscard?: () => void;
}): ReactNode {
  const { data = [], refetch } = useQuery({
    queryKey: ["kept", place],
    queryFn: () => keptChanges(place),
    gcTime: 0,
  });
  if (!own && !data.length) return null;
  async function save(): Promise<void> {
    const all = [
      ...(own ? [own] : []),
      ...(await keptChanges(place).catch(() => [])),
    ];
    download(
      "unsaved-lines.txt",
      [...new Set(all.map(textOf))].join("\n"),
      "text/plain",
    );
  }
  async function discard(): Promise<void> {
    await discardWork(place);
    await refetch();
    onDiscard?.();
  }
  return (
    <Notice
      tone="warning"
      actions={
        <>
          <Button onClick={save}>Download my lines</Button>
          <Button variant="danger" onClick={discard}>
            Discard them
          </Button>
        </>
      }
    >
      This page is gone, and you have changes to it that were never saved.
    </Notice>
  );
}
