import type { ReactNode } from "react";
import { useMember } from "../app/member";
import { Select } from "../forms/Input";
import { ContextSelect } from "./ContextSelect";
import { type HowToRead, LANGUAGES } from "./languages";

export interface HowToReadChoice {
  how: HowToRead;
  onHow: (how: HowToRead) => void;
}

/** A language may need a new context, so only those who can make one are asked. */
export function HowToReadFields({ how, onHow }: HowToReadChoice): ReactNode {
  const { release } = useMember().rights;
  const [first = "", second = ""] = how.languages;
  const choose = (...codes: string[]): void =>
    onHow({ ...how, languages: [...new Set(codes.filter(Boolean))] });
  return (
    <>
      <ContextSelect
        contextId={how.contextId}
        onContext={(contextId) => onHow({ ...how, contextId })}
      />
      {release && (
        <div className="pair">
          <Select
            label="Language"
            options={[{ id: "", label: "As the context has it" }, ...LANGUAGES]}
            value={first}
            onChange={({ target }) =>
              choose(target.value, target.value && second)
            }
          />
          <Select
            label="Second language"
            options={[{ id: "", label: "None" }, ...LANGUAGES]}
            value={second}
            disabled={!first}
            onChange={({ target }) => choose(first, target.value)}
          />
        </div>
      )}
    </>
  );
}
