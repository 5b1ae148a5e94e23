import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { Fields, useAction } from "../../forms/action";
import { Select } from "../../forms/Input";
import { Failure } from "../../forms/Loaded";
import { Button, count, Dialog, Spinner } from "../../theme";
import { setDirection, setItemDirection } from "../session/direction";
import { hasOtherPages, type ImageInItem } from "../session/neighbours";
import type { Session } from "../session/Session";

const DIRECTIONS = [
  { id: "", label: "As each line's first letter runs" },
  { id: "rtl", label: "Right to left" },
  { id: "ltr", label: "Left to right" },
];

export function DirectionDialog({
  session,
  inItem,
  onClose,
}: {
  session: Session;
  inItem: ImageInItem;
  onClose: () => void;
}): ReactNode {
  const { line } = session;
  const form = useId();
  const [scope, setScope] = useState(line ? "line" : "page");
  const [progress, setProgress] = useState("");
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  const { mutate, isPending, error } = useAction(async (fields: Fields) => {
    const direction = (["rtl", "ltr"] as const).find(
      (name) => name === fields.text("direction"),
    );
    setDirection(session, direction, scope === "line" ? line?.key : undefined);
    if (scope !== "item") return;
    running.current = new AbortController();
    const leftOut = await setItemDirection(
      session,
      inItem.image.itemId,
      direction,
      running.current.signal,
      (done, all) => setProgress(`${done} of ${count(all, "other page")}`),
    );
    if (leftOut)
      session.say(
        "warning",
        `The direction is set, except on ${count(leftOut, "page")} handed in, approved or not yet read.`,
      );
    else session.say("success", "The direction is set on every page.");
  });
  const scopes = [
    line && { id: "line", label: "This line" },
    { id: "page", label: "Every line of this page" },
    hasOtherPages(inItem) && {
      id: "item",
      label: "Every page of this item",
    },
  ];
  return (
    <Dialog
      title="Direction of writing"
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>{isPending ? "Stop" : "Cancel"}</Button>
          <Button
            type="submit"
            form={form}
            variant="primary"
            aria-busy={isPending}
          >
            {isPending && <Spinner />}
            {(isPending && progress) || "Set the direction"}
          </Button>
        </>
      }
    >
      <form
        id={form}
        className="form"
        onSubmit={(event) => {
          const fields = Fields.of(event);
          if (!isPending) mutate(fields, { onSuccess: onClose });
        }}
      >
        <Select
          label="Direction"
          name="direction"
          options={DIRECTIONS}
          defaultValue={line?.direction ?? ""}
        />
        <Select
          label="Apply to"
          hint={
            scope === "item" &&
            "Each page is saved in your name. Pages that are handed in or approved are left as they are."
          }
          options={scopes.filter((option) => !!option)}
          value={scope}
          onChange={(event) => setScope(event.target.value)}
        />
        <Failure error={error} />
      </form>
    </Dialog>
  );
}
