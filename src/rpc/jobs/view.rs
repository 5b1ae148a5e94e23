//! Jobs as the API shows them.

use scribe_domain::{Advice, AttemptOutcome, Failure, JobStatus};
use scribe_proto::v1 as pb;
use scribe_store::jobs::{self, Attempt, Job};

use crate::rpc::{ApiError, Call, Reply, timestamp};

pub fn status(status: JobStatus) -> pb::TranscriptionJobStatus {
    use pb::TranscriptionJobStatus::*;
    match status {
        JobStatus::Pending => Pending,
        JobStatus::Running => Running,
        JobStatus::Completed => Completed,
        JobStatus::Failed => Failed,
        JobStatus::Canceled => Canceled,
        JobStatus::Superseded => Superseded,
    }
}

fn message(failure: Option<Failure>) -> String {
    failure.map_or("", Failure::message).to_owned()
}

/// An annotation's id and JSON, with the public address.
#[derive(Default)]
struct Shown {
    id: String,
    json: String,
}

impl Call {
    async fn show(&self, job: &Job, stored: Option<&str>) -> Reply<Shown> {
        let Some(stored) = stored else {
            return Ok(Shown::default());
        };
        let canvas = self
            .app
            .actors
            .canvas(&self.image(job.image_id.into()).await?);
        let json = canvas.expand_annotation(stored);
        let annotation: serde_json::Value =
            serde_json::from_str(&json).map_err(|_| ApiError::internal())?;
        Ok(Shown {
            id: annotation["id"].as_str().unwrap_or_default().to_owned(),
            json,
        })
    }

    pub(super) async fn job_summary(&self, job: &Job) -> Reply<pb::TranscriptionJobSummary> {
        let advice = job.advice.map_or(
            pb::TranscriptionAdvice::Unspecified,
            |advice| match advice {
                Advice::NoTextFound => pb::TranscriptionAdvice::NoTextFound,
                Advice::MostlyDoubtful => pb::TranscriptionAdvice::MostlyDoubtful,
            },
        );
        Ok(pb::TranscriptionJobSummary {
            id: job.id.into(),
            item_image_id: job.image_id.into(),
            context_id: job.context.id.into(),
            status: status(job.status).into(),
            total_segments: job.total_segments,
            completed_segments: job.completed_segments,
            failed_segments: job.failed_segments,
            current_annotation_id: self.show(job, job.current_annotation.as_deref()).await?.id,
            error_message: message(job.failure),
            created_at: timestamp(job.created_at),
            updated_at: timestamp(job.updated_at),
            input_revision: job.input_revision.into(),
            attempt_count: job.attempt_count,
            max_attempts: job.max_attempts,
            waiting_for: job.waiting_for.clone().unwrap_or_default(),
            advice: advice.into(),
        })
    }

    pub(super) async fn job_view(&self, job: Job) -> Reply<pb::TranscriptionJob> {
        let summary = self.job_summary(&job).await?;
        let attempts = jobs::attempts_of(self.app.store.pool(), self.workspace(), job.id).await?;
        let context = serde_json::to_string(&job.context).map_err(|_| ApiError::internal())?;
        Ok(pb::TranscriptionJob {
            current_annotation_json: self
                .show(&job, job.current_annotation.as_deref())
                .await?
                .json,
            last_result_annotation_json: self
                .show(&job, job.last_annotation.as_deref())
                .await?
                .json,
            attempts: attempts
                .into_iter()
                .map(|attempt| attempt_view(&job, attempt, context.clone()))
                .collect(),
            id: summary.id,
            item_image_id: summary.item_image_id,
            context_id: summary.context_id,
            status: summary.status,
            total_segments: summary.total_segments,
            completed_segments: summary.completed_segments,
            failed_segments: summary.failed_segments,
            current_annotation_id: summary.current_annotation_id,
            error_message: summary.error_message,
            created_at: summary.created_at,
            updated_at: summary.updated_at,
            input_revision: summary.input_revision,
            attempt_count: summary.attempt_count,
            max_attempts: summary.max_attempts,
            waiting_for: summary.waiting_for,
            advice: summary.advice,
        })
    }
}

fn attempt_view(
    job: &Job,
    attempt: Attempt,
    context_snapshot_json: String,
) -> pb::TranscriptionJobAttempt {
    use pb::TranscriptionJobAttemptOutcome::*;
    let outcome = match attempt.outcome {
        AttemptOutcome::Running => Running,
        AttemptOutcome::Completed => Completed,
        AttemptOutcome::RetryableFailed => RetryableFailed,
        AttemptOutcome::Failed => Failed,
        AttemptOutcome::Canceled => Canceled,
        AttemptOutcome::Superseded => Superseded,
        AttemptOutcome::LeaseExpired => LeaseExpired,
    };
    pb::TranscriptionJobAttempt {
        job_id: job.id.into(),
        attempt_number: attempt.number.unsigned_abs(),
        input_revision: job.input_revision.into(),
        context_snapshot_json,
        lease_owner: attempt.lease_owner,
        outcome: outcome.into(),
        safe_error_message: message(attempt.failure),
        result_revision: attempt.result_revision.map_or(0, Into::into),
        started_at: timestamp(attempt.started_at),
        finished_at: attempt.finished_at.map(timestamp).unwrap_or_default(),
    }
}
