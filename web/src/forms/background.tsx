/** Actions whose dialog was closed too late to stop them. Each is in sight until its outcome has been seen. */
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { describeError } from "../api/errors";
import { Store, useStore } from "../state/Store";
import { Button, IconButton, Notice, type Tone } from "../theme";

interface Outcome {
  tone: Tone;
  text: string;
  show?: () => void;
}

interface Action {
  serial: number;
  name: string;
  outcome?: Outcome;
}

const actions = new Store<{ all: Action[] }>({ all: [] });
let lastSerial = 0;

export function continueInBackground<Result>(
  title: string,
  running: Promise<Result>,
  show?: (result: Result) => void,
): void {
  const action = { serial: ++lastSerial, name: title.replace(/\?$/, "") };
  const end = (outcome: Outcome): void =>
    actions.set({
      all: actions.state.all.map((one) =>
        one === action ? { ...one, outcome } : one,
      ),
    });
  actions.set({ all: [...actions.state.all, action] });
  running.then(
    (result) =>
      end({
        tone: "success",
        text: "Done.",
        show: show && (() => show(result)),
      }),
    (error: unknown) => end({ tone: "danger", text: describeError(error) }),
  );
}

function ActionNotice({ serial, name, outcome }: Action): ReactNode {
  const dismiss = (): void =>
    actions.set({
      all: actions.state.all.filter((one) => one.serial !== serial),
    });
  const buttons = outcome && (
    <>
      {outcome.show && (
        <Button
          onClick={() => {
            dismiss();
            outcome.show?.();
          }}
        >
          Show
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" onClick={dismiss} />
    </>
  );
  return (
    <Notice tone={outcome?.tone ?? "info"} busy={!outcome} actions={buttons}>
      <strong>
        <bdi>{name}</bdi>
      </strong>
      :{" "}
      {outcome?.text ?? "It had begun and cannot be cancelled, so it goes on."}
    </Notice>
  );
}

export function BackgroundActions(): ReactNode {
  const all = useStore(actions, (state) => state.all);
  return (
    all.length > 0 && (
      <div className="background-actions">
        {all.map((action) => (
          <ActionNotice key={action.serial} {...action} />
        ))}
      </div>
    )
  );
}
