import { useMutation, useQuery } from "@tanstack/react-query";
import { ListChecks, PenLine } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { api } from "../api/clients";
import { editorLink } from "../api/links";
import { inPlainWords } from "../api/wording";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { Failure } from "../forms/Loaded";
import type { ItemProgress } from "../gen/scribe/v1/item_pb";
import { ITEMS } from "../api/itemQuery";
import { Button, count, Notice } from "../theme";
import { LearnButton } from "./hands/LearnButton";
import { GuidelinesButton } from "./guidelineDialogs";
import { CancelJobsDialog, RetryJobsDialog } from "./jobDialogs";
import { Returned } from "./Returned";
import { NOTHING_NEXT, type ScopeProps } from "./scope";
import { StateBar, StateCounts } from "./states";

function timeLeft(seconds: number): string {
  if (seconds < 60) return "under a minute";
  return `about ${seconds < 5400 ? count(Math.round(seconds / 60), "minute") : count(Math.round(seconds / 3600), "hour")}`;
}

function Jobs({ scope }: ScopeProps): ReactNode {
  const { release } = useMember().rights;
  const { data } = useQuery({
    queryKey: [ITEMS, "jobs", scope.selection],
    queryFn: () => api.project.getJobSummary({ selection: scope.selection }),
  });
  if (!data) return null;
  const {
    pending,
    running,
    failed,
    canceled,
    secondsLeft,
    waitingFor,
    failures,
  } = data;
  const sentences = [
    pending + running > 0 &&
      `${count(pending + running, "page")} to read${secondsLeft === undefined ? "" : `, ${timeLeft(secondsLeft)} left`}.`,
    waitingFor.length > 0 && `Waiting for ${waitingFor.join(", ")}.`,
    failed > 0 &&
      `${count(failed, "job")} gave up${failures[0] ? `, most often with: ${inPlainWords(failures[0].errorMessage)}` : ""}.`,
    canceled > 0 && `${count(canceled, "job")} cancelled.`,
  ].filter(Boolean);
  return (
    sentences.length > 0 && (
      <div className="line">
        <p className="muted">{sentences.join(" ")}</p>
        {release && failed + canceled > 0 && (
          <Button
            variant="quiet"
            onClick={() => showDialog(<RetryJobsDialog scope={scope} />)}
          >
            Retry the jobs…
          </Button>
        )}
        {release && pending + running > 0 && (
          <Button
            variant="quiet"
            onClick={() => showDialog(<CancelJobsDialog scope={scope} />)}
          >
            Cancel the jobs…
          </Button>
        )}
      </div>
    )
  );
}

/** How far some pages have come, and the way to the next one. */
export function Overview({
  scope,
  progress,
}: ScopeProps & { progress?: ItemProgress }): ReactNode {
  const { edit, approve, release } = useMember().rights;
  const [, navigate] = useLocation();
  const { selection, collection } = scope;
  const next = useMutation({
    mutationFn: async (review: boolean) =>
      (await api.project.nextPage({ selection, review })).image,
    onSuccess: (image) =>
      image && navigate(editorLink({ itemImageId: image.id, collection })),
  });
  if (!progress?.images) return null;
  const correcting =
    edit &&
    progress.untranscribed + progress.machineDraft + progress.inProgress > 0;
  const reviewing = approve && progress.needsReview > 0;
  return (
    <section className="overview" aria-label="Overview">
      <div className="line">
        <StateCounts progress={progress} />
        <div className="next-steps">
          <GuidelinesButton collection={collection} />
          {release && <LearnButton scope={scope} />}
          {correcting && (
            <Button
              variant={reviewing ? "plain" : "primary"}
              icon={PenLine}
              onClick={() => next.mutate(false)}
            >
              Start correcting
            </Button>
          )}
          {reviewing && (
            <Button
              variant="primary"
              icon={ListChecks}
              onClick={() => next.mutate(true)}
            >
              Start reviewing
            </Button>
          )}
        </div>
      </div>
      <StateBar progress={progress} />
      <Jobs scope={scope} />
      {edit && progress.inProgress > 0 && <Returned scope={scope} />}
      {next.isSuccess && !next.data && (
        <Notice tone="info">{NOTHING_NEXT}</Notice>
      )}
      <Failure error={next.error} />
    </section>
  );
}
