import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api/clients";
import { Fields, useAction } from "../../forms/action";
import { Select } from "../../forms/Input";
import { Failure } from "../../forms/Loaded";
import { type Hand, HandStatus } from "../../gen/scribe/v1/hand_pb";
import { Button } from "../../theme";
import type { Selection } from "../scope";
import { ratesOf } from "./learning";

/** Chooses among the workspace's hands, which is also the step back. */
export function Versions({
  selection,
  inUse,
}: {
  selection: Selection;
  inUse?: Hand;
}): ReactNode {
  const { data } = useQuery({
    queryKey: ["hands", String(inUse?.id)],
    queryFn: () => api.hands.listHands({}),
    gcTime: 0,
  });
  const choose = useAction((handId: bigint) =>
    api.hands.useHand({ selection, handId }),
  );
  const ready = data?.hands.filter(({ status }) => status === HandStatus.READY);
  if (!ready?.length) return null;
  const options = ready.map((hand) => ({
    id: hand.id,
    label: hand.exam ? `${hand.name} (${ratesOf(hand)})` : hand.name,
  }));
  return (
    <form
      className="versions"
      onSubmit={(event) => choose.mutate(Fields.of(event).id("hand"))}
    >
      <Select
        key={inUse?.id}
        label="New pages are read with"
        name="hand"
        defaultValue={String(inUse?.id ?? 0)}
        options={[{ id: 0n, label: "No learnt hand" }, ...options]}
      />
      <Button type="submit">Use it</Button>
      <Failure error={choose.error} />
    </form>
  );
}
