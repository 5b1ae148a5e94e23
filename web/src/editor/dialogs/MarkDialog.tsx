import { type ReactNode, useId } from "react";
import { Input } from "../../forms/Input";
import { Button, Check } from "../../theme";
import { isOwnTag, markTypeOf } from "../markTypes";
import { followed } from "../model/following";
import { withMark, withoutMark } from "../model/marking";
import { identityOf, type Mark } from "../model/marks";
import { describeMark } from "../model/describing";
import { type Entry, linesOf } from "../model/page";
import { asOneLine } from "../model/words";
import { recentTags } from "../preferences";
import type { Session } from "../session/Session";
import { LineDialog } from "./LineDialog";

const MOST_RECENT_TAGS = 30;

/** `line` is as it was when the dialog opened. A colleague may change it meanwhile. */
export function MarkDialog({
  session,
  line,
  mark,
  onClose,
}: {
  session: Session;
  line: Entry;
  mark: Mark;
  onClose: () => void;
}): ReactNode {
  const tags = useId();
  const { label, value: valueLabel, hint } = markTypeOf(mark.type);
  const isNew = !line.marks.includes(mark);
  const letters = line.text.slice(mark.start, mark.end);
  const onPage = linesOf(session.entries).flatMap(({ text, marks }) =>
    marks.map((one) => ({ ...one, letters: text.slice(one.start, one.end) })),
  );
  // The same letters mostly stand for the same thing.
  const usual = isNew
    ? onPage.findLast(
        (one) => one.type === mark.type && one.letters === letters,
      )?.value
    : undefined;

  function replaceWith(
    next?: Pick<Mark, "type" | "value" | "continues">,
  ): void {
    const now = session.lineAt(line.key);
    const [there] = now
      ? followed({ text: line.text, marks: [mark] }, now.text)
      : [];
    if (!now || !there)
      return session.say(
        "warning",
        "Someone has changed those words meanwhile, so the mark was left as it was.",
      );
    const old = now.marks.find((one) => identityOf(one) === identityOf(there));
    const rest = old ? withoutMark(now, old) : now;
    if (
      session.changeLine(line.key, () =>
        next ? withMark(rest, { ...there, ...next }) : rest,
      )
    )
      session.set({
        announcement: `${next ? "Marked" : "No longer"} ${describeMark(now.text, { ...there, ...next })}`,
      });
  }

  return (
    <LineDialog
      title={letters ? `${label}: \u2068${letters}\u2069` : label}
      verb={isNew ? "Mark" : "Done"}
      onClose={onClose}
      submit={(fields) => {
        const type = fields.text("tag") || mark.type;
        if (isOwnTag(type))
          recentTags.set(
            [...new Set([type, ...recentTags.get()])].slice(
              0,
              MOST_RECENT_TAGS,
            ),
          );
        replaceWith({
          type,
          value: asOneLine(fields.text("value")) || undefined,
          continues: fields.checked("continues") || undefined,
        });
      }}
      moreActions={
        !isNew && (
          <Button onClick={() => (replaceWith(), onClose())}>
            Remove the mark
          </Button>
        )
      }
    >
      {isOwnTag(mark.type) && (
        <>
          <Input
            label="Tag"
            hint="One word of your project’s own, such as occupation."
            title="Letters, digits, _, - and ., with no space"
            name="tag"
            list={tags}
            required
            maxLength={64}
            pattern="[\p{Alphabetic}\p{N}_.\-]+"
            autoCapitalize="off"
            defaultValue={mark.type || recentTags.get()[0]}
            onFocus={({ target }) => target.select()}
          />
          <datalist id={tags}>
            {[
              ...new Set([
                ...recentTags.get(),
                ...onPage.map(({ type }) => type).filter(isOwnTag),
              ]),
            ].map((tag) => (
              <option key={tag} value={tag} />
            ))}
          </datalist>
        </>
      )}
      {valueLabel || mark.value ? (
        <Input
          label={valueLabel ?? "Value"}
          hint={hint}
          name="value"
          dir="auto"
          maxLength={1000}
          spellCheck={false}
          autoCapitalize="off"
          defaultValue={mark.value ?? usual}
          onFocus={({ target }) => target.select()}
        />
      ) : (
        <p className="muted">This mark has no value to change.</p>
      )}
      {(mark.continues ||
        (letters && !line.text.slice(0, mark.start).trim())) && (
        <Check
          label="It goes on from the line before"
          name="continues"
          defaultChecked={mark.continues}
        />
      )}
      {Object.entries(mark.properties ?? {}).map(([name, value]) => (
        <p key={name} className="muted">
          {name}: <bdi>{value}</bdi>
        </p>
      ))}
    </LineDialog>
  );
}
