import { useQuery } from "@tanstack/react-query";
import { GraduationCap, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../api/clients";
import { inPlainWords } from "../../api/wording";
import { useAction } from "../../forms/action";
import { closeDialog, showDialog } from "../../forms/dialogs";
import { Failure, Loaded } from "../../forms/Loaded";
import { Warnings } from "../../forms/Warnings";
import {
  type GetLearningResponse,
  type Hand,
  HandStatus,
} from "../../gen/scribe/v1/hand_pb";
import { ReprocessDialog } from "../jobDialogs";
import type { ScopeProps } from "../scope";
import { Button, Check, count, Dialog, Notice } from "../../theme";
import { ErrorChart } from "./ErrorChart";
import { Exam } from "./Exam";
import { beingLearnt, learningQuery } from "./learning";
import { Versions } from "./Versions";
import "./hands.css";

function Stock({
  learning: { pages, lines, leastLines, linesWorthCorrecting },
}: {
  learning: GetLearningResponse;
}): ReactNode {
  return (
    <p>
      Scribe learns from the pages that people have approved or marked as ground
      truth, and never from withheld ones. There {pages === 1 ? "is" : "are"}{" "}
      {count(pages, "such page")} here, with {count(lines, "line")}.{" "}
      {lines < leastLines
        ? `It needs at least ${leastLines} lines, and does well with 100.`
        : linesWorthCorrecting > 0 &&
          `About ${count(Math.ceil(linesWorthCorrecting / 10) * 10, "more line")} would be worth correcting.`}
    </p>
  );
}

function Running({ hand }: { hand: Hand }): ReactNode {
  const stop = useAction(() => api.hands.cancelHand({ handId: hand.id }));
  return (
    <>
      <Notice
        tone="info"
        busy
        actions={<Button onClick={() => stop.mutate()}>Stop learning</Button>}
      >
        {hand.errorMessage
          ? `Waiting: ${inPlainWords(hand.errorMessage)}`
          : "Learning. It takes a few minutes, and goes on when you close this."}
      </Notice>
      <progress aria-label="Learning" value={hand.progress} />
      <Failure error={stop.error} />
    </>
  );
}

function Outcome({
  hand,
  isInUse,
  scope,
}: ScopeProps & { hand: Hand; isInUse: boolean }): ReactNode {
  const again = (
    <Button
      icon={RefreshCw}
      variant="primary"
      onClick={() =>
        showDialog(<ReprocessDialog scope={scope} context={hand.contextId} />)
      }
    >
      Read the untouched pages again…
    </Button>
  );
  return (
    <>
      {hand.status === HandStatus.FAILED && (
        <Notice tone="danger">{inPlainWords(hand.errorMessage)}</Notice>
      )}
      {isInUse && (
        <Notice tone="success" actions={again}>
          <bdi>{hand.name}</bdi> now reads new pages here.
        </Notice>
      )}
      {!isInUse && hand.exam && !hand.exam.isBetter && (
        <Notice tone="warning">
          <bdi>{hand.name}</bdi> did not prove better, so nothing has changed.
        </Notice>
      )}
      <Exam hand={hand} />
      <Warnings
        warnings={hand.leftOut.map(
          ({ name, reason }) => `${name} was left out: ${reason}`,
        )}
      />
    </>
  );
}

export function LearnDialog({ scope }: ScopeProps): ReactNode {
  const { name, selection } = scope;
  const query = useQuery(learningQuery(selection));
  const learn = useAction(() => api.hands.learnHand({ selection }));
  const keep = useAction((keepLearning: boolean) =>
    api.hands.setKeepLearning({ selection, keepLearning }),
  );
  const { hands = [], inUse, lines = 0, leastLines = 1 } = query.data ?? {};
  const running = beingLearnt(hands);
  const last = hands.find(
    ({ status }) => status === HandStatus.READY || status === HandStatus.FAILED,
  );
  return (
    <Dialog
      wide
      title={`Learn the hand of ${name}`}
      onClose={closeDialog}
      actions={
        <Button
          variant={last ? "plain" : "primary"}
          icon={GraduationCap}
          disabled={!!running || lines < leastLines}
          onClick={() => learn.mutate()}
        >
          {last ? "Learn again" : "Learn"}
        </Button>
      }
    >
      <div className="form">
        <Loaded query={query}>
          {(learning) => (
            <>
              <Stock learning={learning} />
              {running ? (
                <Running hand={running} />
              ) : (
                last && (
                  <Outcome
                    hand={last}
                    isInUse={last.id === inUse?.id}
                    scope={scope}
                  />
                )
              )}
              <ErrorChart history={learning.history} />
              <Versions selection={selection} inUse={inUse} />
              <Check
                label="Keep learning"
                hint="Learns again as pages are approved. Each better hand reads the pages that nobody has touched."
                checked={
                  keep.isPending || (keep.isSuccess && query.isFetching)
                    ? keep.variables
                    : learning.keepLearning
                }
                onChange={(event) => keep.mutate(event.target.checked)}
              />
            </>
          )}
        </Loaded>
        <Failure error={learn.error ?? keep.error} />
      </div>
    </Dialog>
  );
}
