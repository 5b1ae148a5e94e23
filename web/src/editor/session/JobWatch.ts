import { api } from "../../api/clients";
import type { ScribeEvent } from "../../api/events";
import {
  TranscriptionJobStatus as Status,
  type TranscriptionJobSummary,
} from "../../gen/scribe/v1/transcription_pb";
import { type Entries, readEntries } from "../model/page";
import type { PageSync } from "./PageSync";
import { coalesced, Store } from "../../state/Store";

export interface JobState {
  /** The image's latest job. */
  job?: TranscriptionJobSummary;
  /** Lines that the running job has reported but not yet committed. */
  arriving: Entries;
}

/** A job that waits for its turn or its provider sends no event. */
const POLL_MS = 1500;

export function isActive(job: TranscriptionJobSummary | undefined): boolean {
  return job?.status === Status.PENDING || job?.status === Status.RUNNING;
}

export class JobWatch extends Store<JobState> {
  private timer?: ReturnType<typeof setTimeout>;
  private attempt = "";
  private watching = false;

  constructor(private readonly page: PageSync) {
    super({ arriving: [] });
  }

  /** Returns the function that stops it. */
  watch(): () => void {
    this.watching = true;
    void this.refresh();
    return () => {
      this.watching = false;
      clearTimeout(this.timer);
    };
  }

  refresh = coalesced(async () => {
    clearTimeout(this.timer);
    let again = true;
    try {
      const [job] = (
        await api.transcription.listTranscriptionJobs({
          itemImageId: this.page.itemImageId,
          pageSize: 1,
        })
      ).jobs;
      again = isActive(job);
      // The committed lines must be in the draft before the arriving ones go, or the caret would lose its line.
      if (!again && (isActive(this.state.job) || this.state.arriving.length))
        await this.page.refresh();
      this.set(
        again || !this.state.arriving.length ? { job } : { job, arriving: [] },
      );
    } catch {
      // The page reports an unreachable server, and the next `ready` asks again.
      again = isActive(this.state.job);
    }
    if (again && this.watching) this.timer = setTimeout(this.refresh, POLL_MS);
  });

  noteTask({ data }: ScribeEvent): void {
    const { job } = this.state;
    if (
      typeof data.annotationJson !== "string" ||
      (job && !isActive(job) && Number(job.id) >= Number(data.jobId))
    )
      return;
    const [line] = readEntries(
      [data.annotationJson],
      this.page.draft.base.canvas,
    );
    if (!line) return;
    const attempt = `${data.jobId}/${String(data.attemptNumber)}`;
    const known = attempt === this.attempt ? this.state.arriving : [];
    const at = known.findIndex(({ key }) => key === line.key);
    this.attempt = attempt;
    this.set({ arriving: at < 0 ? [...known, line] : known.with(at, line) });
    if (job?.status !== Status.RUNNING) void this.refresh();
    else if (
      typeof data.completedSegments === "number" &&
      typeof data.totalSegments === "number"
    ) {
      this.set({
        job: {
          ...job,
          completedSegments: data.completedSegments,
          totalSegments: data.totalSegments,
        },
      });
    }
  }
}
