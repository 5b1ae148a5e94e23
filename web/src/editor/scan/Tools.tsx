import { Contrast } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Check, Field, Popover, usePreference } from "../../theme";
import type { Editing } from "../command";
import { CommandButton } from "../CommandControls";
import { PLAIN_LOOK, scanLook, showWordBoxes } from "../preferences";

function LookControls(): ReactNode {
  const look = usePreference(scanLook);
  const wordBoxes = usePreference(showWordBoxes);
  return (
    <div className="look">
      <Field label="Contrast">
        <input
          type="range"
          min={50}
          max={300}
          value={look.contrast}
          onChange={(event) =>
            scanLook.set({ ...look, contrast: event.target.valueAsNumber })
          }
        />
      </Field>
      <Field label="Brightness">
        <input
          type="range"
          min={40}
          max={180}
          value={look.brightness}
          onChange={(event) =>
            scanLook.set({ ...look, brightness: event.target.valueAsNumber })
          }
        />
      </Field>
      <Check
        label="Negative"
        checked={look.inverted}
        onChange={(event) =>
          scanLook.set({ ...look, inverted: event.target.checked })
        }
      />
      <Check
        label="Show every word box"
        checked={wordBoxes}
        onChange={(event) => showWordBoxes.set(event.target.checked)}
      />
      <Button onClick={() => scanLook.set(PLAIN_LOOK)}>Reset the image</Button>
    </div>
  );
}

export function ScanTools({ editing }: { editing: Editing }): ReactNode {
  return (
    <>
      {editing.session.rights.edit && (
        <div className="floating tools" role="group" aria-label="Tools">
          <CommandButton editing={editing} name="readTool" />
          <CommandButton editing={editing} name="adjustTool" />
          <CommandButton editing={editing} name="pointsTool" />
          <span className="divider" />
          <CommandButton editing={editing} name="lineTool" />
          <CommandButton editing={editing} name="wordTool" />
          <CommandButton editing={editing} name="regionTool" />
          <CommandButton editing={editing} name="tableTool" />
        </div>
      )}
      <div className="floating zoom" role="group" aria-label="View">
        <CommandButton editing={editing} name="zoomOut" />
        <CommandButton editing={editing} name="zoomIn" />
        <CommandButton editing={editing} name="fitPage" />
        <span className="divider" />
        <CommandButton editing={editing} name="rotate" />
        <Popover label="Contrast and boxes" icon={Contrast}>
          <LookControls />
        </Popover>
      </div>
    </>
  );
}
