import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { Loaded } from "../forms/Loaded";
import { bytes } from "../theme";
import { Section } from "./Section";

const plain = (amount: bigint): string => amount.toLocaleString("en");

const RESOURCES = [
  ["uploadBytes", "Uploaded scans", bytes],
  ["databaseBytes", "Text and history", bytes],
  ["items", "Items", plain],
  ["images", "Pages", plain],
  ["activeJobs", "Waiting and running jobs", plain],
] as const;

const NEARLY_FULL = 0.9;

export function Usage(): ReactNode {
  const query = useQuery({
    queryKey: ["usage"],
    queryFn: () => api.items.getUsage({}),
  });
  return (
    <Section
      title="Usage"
      about="What this workspace holds, against the limits that the operator has set."
    >
      <Loaded query={query}>
        {(usage) => (
          <ul className="panel usage">
            {RESOURCES.map(([resource, label, format]) => {
              const [used = 0n, reserved = 0n, limit = 0n] = [
                usage.used,
                usage.reserved,
                usage.limit,
              ].map((amounts) => amounts?.[resource]);
              const share = Number(used + reserved) / (Number(limit) || 1);
              return (
                <li key={resource}>
                  <strong>{label}</strong>
                  <span>
                    {format(used)}{" "}
                    <span className="muted">
                      of {format(limit)}
                      {reserved > 0n &&
                        `, and ${format(reserved)} held for uploads`}
                    </span>
                  </span>
                  <progress
                    aria-label={label}
                    className={share >= NEARLY_FULL ? "full" : undefined}
                    value={share}
                  />
                </li>
              );
            })}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
