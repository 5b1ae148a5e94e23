import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ITEMS } from "../api/itemQuery";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { Failure } from "../forms/Loaded";
import type { Item, ItemSummary } from "../gen/scribe/v1/item_pb";
import { useStore } from "../state/Store";
import { Button, count, Notice } from "../theme";
import { listItems } from "./earlier";
import { Upload, uploads } from "./Upload";
import { progressOf, UploadDialog } from "./UploadDialog";

/** More than this share one notice, as the items of one dropped folder do. */
const MOST_NOTICES = 3;

function UploadNotice({ upload }: { upload: Upload }): ReactNode {
  const state = useStore(upload, (all) => all);
  const [stopped, ended] = [state.phase === "stopped", state.phase === "ended"];
  const open = (
    <Button onClick={() => showDialog(<UploadDialog upload={upload} />)}>
      {stopped ? "Resume" : "Show"}
    </Button>
  );
  return (
    <Notice
      tone={stopped ? "warning" : "info"}
      busy={!stopped && !ended}
      actions={open}
    >
      <strong>
        <bdi>{upload.name}</bdi>
      </strong>
      {stopped ? " is unfinished. " : ": "}
      {ended
        ? `The upload has ended, with ${count(upload.transfer.notes.size, "note")}`
        : progressOf(upload, state)}
      .
    </Notice>
  );
}

function InterruptedNotice({
  items,
}: {
  items: (Item | ItemSummary)[];
}): ReactNode {
  const { ingest } = useMember().rights;
  const resume = useMutation({
    mutationFn: () => Upload.interrupted(items),
    onSuccess: (upload) => showDialog(<UploadDialog upload={upload} />),
  });
  const awaited = items.reduce(
    (sum, { progress }) => sum + (progress?.awaitedFiles ?? 0),
    0,
  );
  const button = (
    <Button disabled={resume.isPending} onClick={() => resume.mutate()}>
      Resume
    </Button>
  );
  return (
    <>
      <Notice tone="warning" actions={ingest && button}>
        <strong>
          <bdi>
            {items.length > 1 ? count(items.length, "item") : items[0]?.name}
          </bdi>
        </strong>{" "}
        {items.length > 1 ? "are" : "is"} unfinished.{" "}
        {count(awaited, "file has", "files have")} not arrived.
      </Notice>
      <Failure error={resume.error} />
    </>
  );
}

/** This tab's uploads, and the person's others that have not ended. For an `item`, those of anybody. */
export function Unfinished({ item }: { item?: Item }): ReactNode {
  const { ingest } = useMember().rights;
  const running = useStore(uploads, ({ all }) => all);
  const { data: own = [] } = useQuery({
    queryKey: [ITEMS, "unfinished"],
    queryFn: () => listItems({ unfinished: true }),
    enabled: ingest && !item,
  });
  const elsewhere = (item ? [item] : own).filter(
    ({ id, openBatchIds }) =>
      openBatchIds.length &&
      !running.some(({ transfer }) => transfer.items.has(id)),
  );
  const groups =
    elsewhere.length > MOST_NOTICES
      ? [elsewhere]
      : elsewhere.map((one) => [one]);
  const here = running.filter(
    ({ transfer, plan }) =>
      !item || transfer.items.has(item.id) || plan[0]?.itemId === item.id,
  );
  return (
    <>
      {here.map((upload, at) => (
        <UploadNotice key={at} upload={upload} />
      ))}
      {groups.map((items) => (
        <InterruptedNotice key={items[0]?.id} items={items} />
      ))}
    </>
  );
}
