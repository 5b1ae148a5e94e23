import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "../../state/Store";
import { Button, IconButton } from "../../theme";
import type { Editing } from "../command";
import { isLine } from "../model/page";
import { FEWEST_POINTS } from "../model/points";
import type { PointTool } from "./PointTool";

/** Under the scan while outlines and baselines are edited. */
export function PointBar({
  editing,
  tool,
}: {
  editing: Editing;
  tool: PointTool;
}): ReactNode {
  useStore(editing.session, (view) => view);
  const { traced, chosen } = useStore(tool, (state) => state);
  const { entry } = tool;
  const onScan = (action: () => void) => () => {
    action();
    editing.viewer()?.focus();
  };
  if (!entry)
    return (
      <div className="floating selection hint">Click a line or a region.</div>
    );
  return (
    <div className="floating selection" role="group" aria-label="Points">
      <span className="muted advice">
        {traced
          ? `Click each point of the ${traced.name}.`
          : "Drag a point. A small one adds a point."}
      </span>
      {traced ? (
        <>
          <Button onClick={onScan(() => tool.reset())}>Cancel</Button>
          <Button
            variant="primary"
            disabled={traced.points.length < FEWEST_POINTS[traced.name]}
            onClick={onScan(() => tool.finish())}
          >
            Done
          </Button>
        </>
      ) : (
        <>
          <Button onClick={onScan(() => tool.trace("outline"))}>
            Draw the outline
          </Button>
          {isLine(entry) && (
            <Button onClick={onScan(() => tool.trace("baseline"))}>
              Draw the baseline
            </Button>
          )}
        </>
      )}
      <IconButton
        icon={Trash2}
        label="Remove the point"
        keys="Delete"
        disabled={!chosen && !traced?.points.length}
        onClick={onScan(() => tool.removePoint())}
      />
    </div>
  );
}
