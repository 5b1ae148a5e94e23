import { useQuery } from "@tanstack/react-query";
import { GraduationCap } from "lucide-react";
import type { ReactNode } from "react";
import { showDialog } from "../../forms/dialogs";
import type { ScopeProps } from "../scope";
import { Button } from "../../theme";
import { LearnDialog } from "./LearnDialog";
import { beingLearnt, learningQuery } from "./learning";

/** It shows once there is enough to learn from. A `suggestion` asks nothing, and shows where the drafts are known to be poor. */
export function LearnButton({
  scope,
  suggestion,
}: ScopeProps & { suggestion?: boolean }): ReactNode {
  const { data } = useQuery({
    ...learningQuery(scope.selection),
    enabled: !suggestion,
  });
  if (!data) return null;
  const running = beingLearnt(data.hands);
  const isWorthIt =
    data.draftsArePoor &&
    !data.keepLearning &&
    (!data.inUse || !data.linesWorthCorrecting);
  if (
    suggestion
      ? !isWorthIt
      : !running && data.lines < data.leastLines && !isWorthIt
  )
    return null;
  const label = running
    ? `Learning, ${Math.round(100 * running.progress)}%`
    : "Learn this hand";
  return (
    <Button
      className="learn-button"
      variant={suggestion ? "quiet" : "plain"}
      icon={GraduationCap}
      aria-label={label}
      title={
        isWorthIt
          ? "The drafts here need much correcting. Scribe can learn from the corrections."
          : undefined
      }
      onClick={() => showDialog(<LearnDialog scope={scope} />)}
    >
      <span>{label}</span>
    </Button>
  );
}
