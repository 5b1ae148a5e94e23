import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { contextsQuery } from "../../api/queries";
import { inPlainWords } from "../../api/wording";
import {
  TranscriptionAdvice as Advice,
  TranscriptionJobStatus as Status,
  type TranscriptionJobSummary,
} from "../../gen/scribe/v1/transcription_pb";
import { Button, count, IconButton, Notice } from "../../theme";
import { linesOf } from "../model/page";
import { isActive } from "../session/JobWatch";
import { cancelJob } from "../session/operations";
import type { OpenDialog, Session } from "../session/Session";
import { useStore } from "../../state/Store";

const HANDWRITING = "handwriting";

function progressOf(job: TranscriptionJobSummary): string {
  const attempt =
    job.attemptCount > 1
      ? ` (attempt ${job.attemptCount} of ${job.maxAttempts})`
      : "";
  const obstacle = job.waitingFor || job.errorMessage;
  if (job.status === Status.PENDING)
    return `Waiting to transcribe${obstacle && `: ${inPlainWords(obstacle)}`}`;
  return (
    (job.totalSegments
      ? `Transcribing: ${job.completedSegments} of ${count(job.totalSegments, "line")}`
      : "Finding the lines") + attempt
  );
}

function outcomeOf(
  job: TranscriptionJobSummary,
  corrected: boolean,
  readsHands: boolean,
): { text: string; remedy: string; dialog: OpenDialog } | undefined {
  const retry = {
    remedy: "Try again",
    dialog: { name: "transcribe" },
  } as const;
  const handwriting = {
    remedy: readsHands ? "Read as handwriting" : "Choose a context",
    dialog: { name: "reprocess", contextName: HANDWRITING },
  } as const;
  const advice = `If the page is handwritten, ${readsHands ? "try the handwriting context" : "it needs a context that reads handwriting"}.`;
  if (job.status === Status.FAILED)
    return {
      text: `The transcription failed: ${inPlainWords(job.errorMessage)}`,
      ...retry,
    };
  if (job.status !== Status.COMPLETED || corrected) return undefined;
  if (job.advice === Advice.NO_TEXT_FOUND)
    return { text: `The model found no text. ${advice}`, ...handwriting };
  if (job.advice === Advice.MOSTLY_DOUBTFUL)
    return {
      text: `The model doubts most of this text. ${advice}`,
      ...handwriting,
    };
  return job.failedSegments
    ? {
        text: `${count(job.failedSegments, "line")} could not be read.`,
        ...retry,
      }
    : undefined;
}

/** Sits under the lines, so that its coming and going moves no text. */
export function JobNotice({ session }: { session: Session }): ReactNode {
  const job = useStore(session.jobs, (state) => state.job);
  const corrected = useStore(session.page, ({ draft }) =>
    linesOf(draft.base.entries).some(({ writtenBy }) => writtenBy === "person"),
  );
  const [dismissed, setDismissed] = useState<bigint>();
  const { data: contexts = [] } = useQuery({
    ...contextsQuery,
    enabled: !!job?.advice,
  });
  const { release } = session.rights;
  if (!job) return null;
  if (isActive(job)) {
    return (
      <div className="job">
        <progress
          aria-label="Lines transcribed"
          max={job.totalSegments || 1}
          value={job.completedSegments + job.failedSegments}
        />
        <Notice
          tone="info"
          busy
          actions={
            release && (
              <Button
                variant="quiet"
                onClick={() => cancelJob(session, job.id)}
              >
                Stop
              </Button>
            )
          }
        >
          {progressOf(job)}
        </Notice>
      </div>
    );
  }
  const outcome =
    job.id === dismissed
      ? undefined
      : outcomeOf(
          job,
          corrected,
          contexts.some(({ name }) => name === HANDWRITING),
        );
  return (
    outcome && (
      <div className="job">
        <Notice
          tone={job.status === Status.FAILED ? "danger" : "warning"}
          actions={
            <>
              {release && (
                <Button onClick={() => session.set({ dialog: outcome.dialog })}>
                  {outcome.remedy}
                </Button>
              )}
              <IconButton
                icon={X}
                label="Dismiss"
                onClick={() => setDismissed(job.id)}
              />
            </>
          }
        >
          {outcome.text}
        </Notice>
      </div>
    )
  );
}
