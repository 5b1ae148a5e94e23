//! Transcription jobs: queueing and stopping them. Whoever queues one holds its page's lock.

pub mod attempts;
pub mod outages;
mod read;
pub mod summary;

pub use read::{Attempt, Job, Select, attempts_of, get, list};
use scribe_domain::{Event, EventType, Failure, ImageKey, JobId, JobStatus, Revision, Usage};
use scribe_rules::{Image, Mandate, NewJob, Task};
use serde_json::json;
use sqlx::types::Json;

use crate::{Result, Transaction, contexts::checkpoints};

const ONE_JOB: Usage = Usage {
    active_jobs: 1,
    ..Usage::NONE
};

pub(crate) fn task(segments: bool, replaces: bool) -> Task {
    match (segments, replaces) {
        (_, true) => Task::Replace,
        (true, false) => Task::Find,
        (false, false) => Task::Read,
    }
}

/// A word that is not known allows the least.
pub(crate) fn mandate(stored: &str) -> Mandate {
    stored.parse().unwrap_or(Mandate::Drafts)
}

/// The image has no active job.
pub(crate) async fn enqueue(tx: &mut Transaction, image: &Image, job: &NewJob) -> Result<JobId> {
    let key = image.key;
    let id = sqlx::query_scalar!(
        "INSERT INTO jobs (workspace_id, item_id, image_id, context, segments, needs, input_revision, max_attempts, replaces,
             mandate)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) RETURNING id",
        key.workspace.0, key.item.0, key.image.0, Json(&job.order.context) as _, job.task != Task::Read,
        &outages::needs(&job.order.context, &image.source), job.input_revision.0, job.order.max_attempts,
        job.task == Task::Replace, <&str>::from(job.mandate)
    )
    .fetch_one(&mut **tx)
    .await?;
    if let Some(checkpoint) = &job.checkpoint {
        checkpoints::clear(tx, key).await?;
        checkpoints::add(tx, key, id, checkpoint).await?;
    }
    tx.charge(ONE_JOB);
    tx.queued_job = true;
    Ok(id)
}

/// Gives the image's latest job, which has failed, so many more `attempts`.
pub(crate) async fn resume(
    tx: &mut Transaction,
    image: ImageKey,
    job: JobId,
    attempts: i32,
    input_revision: Revision,
) -> Result<()> {
    let lines_read = sqlx::query_scalar!(
        "UPDATE jobs SET status = 'pending', failure = NULL, max_attempts = attempt_count + $3, mandate = 'drafts',
             input_revision = $4, run_at = now(), updated_at = now()
         WHERE workspace_id = $1 AND id = $2 RETURNING completed_segments",
        image.workspace.0, job.0, attempts, input_revision.0
    );
    // Checkpoints also record which lines were refused, and those are what is to be tried again.
    if lines_read.fetch_one(&mut **tx).await? == 0 {
        checkpoints::clear(tx, image).await?;
    }
    tx.charge(ONE_JOB);
    tx.queued_job = true;
    Ok(())
}

/// For many jobs at once. The rules allow it whatever the page's state, since it leaves the page as it is.
pub async fn cancel(tx: &mut Transaction, jobs: &[JobId]) -> Result<usize> {
    stop(tx, jobs, JobStatus::Canceled).await
}

/// Cancels or supersedes those of `jobs` that are active, and takes their leases away. Answers how many.
pub(crate) async fn stop(tx: &mut Transaction, jobs: &[JobId], status: JobStatus) -> Result<usize> {
    let workspace = tx.workspace();
    let failure = (status == JobStatus::Canceled).then_some(Failure::Canceled);
    let stopped = sqlx::query!(
        "UPDATE jobs SET status = $3, failure = $4, lease_token = NULL, current_annotation = NULL, updated_at = now()
         WHERE id IN (SELECT id FROM jobs WHERE workspace_id = $1 AND id = ANY ($2) AND status IN ('pending', 'running')
                      ORDER BY id FOR UPDATE)
         RETURNING id, item_id, image_id, input_revision, attempt_count",
        workspace.0,
        jobs as _,
        status.as_str(),
        failure.map(Failure::as_str)
    )
    .fetch_all(&mut **tx)
    .await?;
    // A statement of its own, to see an attempt that began while the one above waited.
    sqlx::query!(
        "UPDATE job_attempts SET outcome = $3, failure = $4, finished_at = now()
         WHERE workspace_id = $1 AND job_id = ANY ($2) AND outcome = 'running'",
        workspace.0,
        jobs as _,
        status.as_str(),
        failure.map(Failure::as_str)
    )
    .execute(&mut **tx)
    .await?;

    for job in &stopped {
        tx.charge(-ONE_JOB);
        let image = ImageKey {
            workspace,
            item: job.item_id,
            image: job.image_id,
        };
        tx.emit(stopped_event(
            image,
            job.input_revision,
            job.id,
            job.attempt_count,
            status,
        ));
    }
    Ok(stopped.len())
}

/// Clients learn of a superseded job as of a canceled one.
fn stopped_event(
    image: ImageKey,
    revision: Revision,
    job: JobId,
    attempt: i32,
    status: JobStatus,
) -> Event {
    let error = match status {
        JobStatus::Superseded => "newer work took the job's place",
        _ => Failure::Canceled.message(),
    };
    let data = json!({ "jobId": job, "attemptNumber": attempt, "error": error });
    Event::image(EventType::TranscriptionCanceled, image, revision, data)
}
