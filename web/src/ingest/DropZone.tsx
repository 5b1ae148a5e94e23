import { ImageUp } from "lucide-react";
import {
  type ChangeEvent,
  type DOMAttributes,
  type ReactNode,
  useRef,
  useState,
} from "react";
import { Failure } from "../forms/Loaded";
import { Button } from "../theme";
import { type Chosen, fromDrop, fromInput } from "./files";

type OnChosen = (chosen: Chosen[]) => unknown;

/** `target` goes on the element that takes drops. It has `data-dragging` while files hover over it. */
export function useDrop(onChosen: OnChosen): {
  target: DOMAttributes<HTMLElement> & { "data-dragging"?: true };
  error: unknown;
} {
  const [dragging, setDragging] = useState<true>();
  const [error, setError] = useState<unknown>();
  return {
    error,
    target: {
      "data-dragging": dragging,
      onDragOver(event) {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        setDragging(true);
      },
      onDragLeave: () => setDragging(undefined),
      onDrop(event) {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        setDragging(undefined);
        setError(undefined);
        fromDrop(event.dataTransfer).then(onChosen).catch(setError);
      },
    },
  };
}

interface DropZoneProps {
  prompt: string;
  hint: string;
  onChosen: OnChosen;
}

export function DropZone({ prompt, hint, onChosen }: DropZoneProps): ReactNode {
  const { target, error } = useDrop(onChosen);
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);

  function take({ target: input }: ChangeEvent<HTMLInputElement>): void {
    const chosen = fromInput(input.files ?? []);
    // Otherwise the same choice again would be no change.
    input.value = "";
    onChosen(chosen);
  }

  return (
    <div className="drop-zone" {...target}>
      <ImageUp aria-hidden />
      <strong>{prompt}</strong>
      <p className="muted">{hint}</p>
      <div className="choices">
        <Button variant="primary" onClick={() => files.current?.click()}>
          Choose files
        </Button>
        <Button onClick={() => folder.current?.click()}>Choose a folder</Button>
      </div>
      <input ref={files} type="file" multiple hidden onChange={take} />
      <input
        ref={folder}
        type="file"
        {...{ webkitdirectory: "" }}
        hidden
        onChange={take}
      />
      <Failure error={error} />
    </div>
  );
}
