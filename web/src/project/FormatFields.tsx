import { type ReactNode, useState } from "react";
import { hasReadingText } from "../api/items";
import { Select } from "../forms/Input";
import { Check } from "../theme";

/** The fields `format` and, for a format that has one, `readingText`. */
export function FormatFields({
  options,
  hint,
}: {
  options: { id: string; label: string }[];
  hint: string;
}): ReactNode {
  const [format, setFormat] = useState(options[0]?.id);
  return (
    <>
      <Select
        label="Format"
        hint={hint}
        name="format"
        options={options}
        value={format}
        onChange={(event) => setFormat(event.target.value)}
      />
      {hasReadingText(Number(format)) && (
        <Check
          label="As a reading text"
          hint="Deletions are dropped, abbreviations expanded and errors corrected."
          name="readingText"
        />
      )}
    </>
  );
}
