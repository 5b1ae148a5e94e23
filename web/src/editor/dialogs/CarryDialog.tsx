import { type ReactNode, useEffect, useRef, useState } from "react";
import { api, SLOW_CALL } from "../../api/clients";
import { useAction } from "../../forms/action";
import { Select } from "../../forms/Input";
import { Failure } from "../../forms/Loaded";
import { CarryOutcome } from "../../gen/scribe/v1/edition_pb";
import type { Item, ItemImage } from "../../gen/scribe/v1/item_pb";
import { PageLinks } from "../../project/PageLinks";
import { Button, count, Dialog, Notice, Spinner } from "../../theme";
import type { Key } from "../model/annotation";
import { byKey } from "../model/page";
import type { Session } from "../session/Session";

const PAGES_A_CALL = 20;

const LEFT_OUT = new Map([
  [CarryOutcome.HAS_TABLE, "People have already worked on the table of"],
  [CarryOutcome.NO_FIT, "The writing does not stand in these columns on"],
  [CarryOutcome.NOT_READ, "No lines have been read yet on"],
  [
    CarryOutcome.FINISHED,
    "Nothing was changed on what is handed in, approved or blank:",
  ],
]);

/** Has the server fit a table's grid to other pages of the item. */
export function CarryDialog({
  session,
  item,
  table,
  onClose,
}: {
  session: Session;
  item: Item;
  table: Key;
  onClose: () => void;
}): ReactNode {
  const { itemImageId } = session.page;
  const here = item.images.findIndex(({ id }) => id === itemImageId);
  const following = item.images.slice(here + 1);
  const choices = [
    { label: "All following pages", images: following },
    { label: "The next page", images: following.slice(0, 1) },
    {
      label: "Every second following page",
      images: following.filter((_, at) => at % 2),
    },
    { label: "All earlier pages", images: item.images.slice(0, here) },
  ].filter(({ images }) => images.length);
  const [choice, setChoice] = useState(0);
  const [outcomes, setOutcomes] = useState<ReadonlyMap<bigint, CarryOutcome>>(
    new Map(),
  );
  const isOpen = useRef(true);
  useEffect(() => {
    isOpen.current = true;
    return () => void (isOpen.current = false);
  }, []);
  const targets = choices[choice]?.images ?? [];
  const having = (outcome: CarryOutcome): ItemImage[] =>
    targets.filter(({ id }) => outcomes.get(id) === outcome);

  const { mutate, isPending, error } = useAction(
    async ({
      images,
      replaceTables,
    }: {
      images: ItemImage[];
      replaceTables: boolean;
    }) => {
      await session.page.savedRevision();
      for (
        let at = 0;
        at < images.length && isOpen.current;
        at += PAGES_A_CALL
      ) {
        const { pages } = await api.editions.carryTable(
          {
            itemImageId,
            tableId: byKey(session.entries).get(table)?.id,
            toImageIds: images.slice(at, at + PAGES_A_CALL).map(({ id }) => id),
            replaceTables,
          },
          { ...session.page.call, ...SLOW_CALL },
        );
        setOutcomes(
          (old) =>
            new Map([
              ...old,
              ...pages.map((page) => [page.itemImageId, page.outcome] as const),
            ]),
        );
      }
    },
  );

  const left = targets.filter(({ id }) => !outcomes.has(id));
  const taken = having(CarryOutcome.HAS_TABLE);
  return (
    <Dialog
      title="Carry the grid to other pages"
      onClose={onClose}
      actions={
        <>
          {!left.length && taken.length > 0 && (
            <Button
              disabled={isPending}
              onClick={() => mutate({ images: taken, replaceTables: true })}
            >
              Replace {count(taken.length, "table")}
            </Button>
          )}
          {left.length > 0 && (
            <Button onClick={onClose}>{isPending ? "Stop" : "Cancel"}</Button>
          )}
          <Button
            variant="primary"
            aria-busy={isPending}
            onClick={() =>
              isPending ||
              (left.length
                ? mutate({ images: left, replaceTables: false })
                : onClose())
            }
          >
            {isPending && <Spinner />}
            {left.length ? `Carry to ${count(left.length, "page")}` : "Done"}
          </Button>
        </>
      }
    >
      {!choices.length && <p>This item has no other page.</p>}
      {choices.length > 0 && !outcomes.size && (
        <>
          <p>
            The columns and their names are fitted to each scan, and its rows
            are found anew. Each page is saved in your name, and its history can
            take that back.
          </p>
          <Select
            label="Pages"
            hint="Every second page suits a book whose left and right pages differ."
            options={choices.map(({ label }, at) => ({
              id: String(at),
              label,
            }))}
            value={choice}
            disabled={isPending}
            onChange={(event) => setChoice(Number(event.target.value))}
          />
        </>
      )}
      {isPending && (
        <progress
          aria-label="Pages done"
          max={targets.length}
          value={outcomes.size}
        />
      )}
      {outcomes.size > 0 && (
        <Notice
          tone={having(CarryOutcome.CARRIED).length ? "success" : "warning"}
        >
          The grid is on {having(CarryOutcome.CARRIED).length} of{" "}
          {count(targets.length, "page")}.
        </Notice>
      )}
      {Array.from(
        LEFT_OUT,
        ([outcome, reason]) =>
          having(outcome).length > 0 && (
            <p key={outcome}>
              {reason}{" "}
              <PageLinks pages={having(outcome).map((image) => ({ image }))} />.
            </p>
          ),
      )}
      <Failure error={error} />
    </Dialog>
  );
}
