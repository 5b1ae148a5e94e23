import { Fragment, type ReactNode } from "react";
import type { Item } from "../gen/scribe/v1/item_pb";

export function Record({
  item: { record, externalReferenceId, assigneeName },
}: {
  item: Item;
}): ReactNode {
  const rows = [
    ["Identifier", record?.identifier],
    ["Rights", record?.rights],
    ["Language", record?.language],
    ...(record?.fields ?? []).map(({ label, value }) => [label, value]),
    ["External reference", externalReferenceId],
    ["Assigned to", assigneeName],
  ].filter(([, value]) => value);
  return (
    rows.length > 0 && (
      <dl className="record">
        {rows.map(([label, value]) => (
          <Fragment key={`${label} ${value}`}>
            <dt dir="auto">{label}</dt>
            <dd>
              <bdi>{value}</bdi>
            </dd>
          </Fragment>
        ))}
      </dl>
    )
  );
}
