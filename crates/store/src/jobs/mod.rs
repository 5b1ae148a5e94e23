//! Transcription jobs: queueing and stopping them. Whoever queues one holds its page's lock.

pub mod attempts;
pub mod outages;
mod read;
pub mod summary;

pub use read::{Attempt, Job, Latest, Select, attempts_of, get, latest, list};
use scribe_domain::{
    ContextSnapshot, EventType, Failure, ImageKey, JobId, JobStatus, Revision, Usage,
};
use serde_json::json;
use sqlx::types::Json;

use crate::{Event, Result, Transaction};

pub(crate) const ONE_JOB: Usage = Usage {
    active_jobs: 1,
    ..Usage::NONE
};

/// What a job does to its page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Reads the lines that the page has.
    Read,
    /// Finds the lines too, and merges them with what people have drawn meanwhile.
    Find,
    /// Finds and reads them in place of the page's, unless the page changes first.
    Replace,
}

impl Task {
    pub(crate) fn stored(segments: bool, replaces: bool) -> Self {
        match (segments, replaces) {
            (_, true) => Self::Replace,
            (true, false) => Self::Find,
            (false, false) => Self::Read,
        }
    }
}

pub struct NewJob<'a> {
    pub image: ImageKey,
    pub context: &'a ContextSnapshot,
    pub input_revision: Revision,
    pub task: Task,
    /// The services whose outage it waits out.
    pub needs: Vec<String>,
    pub max_attempts: i32,
}

/// Queues a job. The image's active job is answered instead if it asks for the same, and superseded if not.
pub async fn enqueue(tx: &mut Transaction, job: NewJob<'_>) -> Result<JobId> {
    let ImageKey {
        workspace,
        item,
        image,
    } = job.image;
    let active = sqlx::query!(
        "SELECT id, context, input_revision, replaces FROM jobs
         WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND status IN ('pending', 'running') FOR UPDATE",
        workspace.0,
        item.0,
        image.0
    )
    .fetch_optional(&mut **tx)
    .await?;
    if let Some(active) = active {
        let same_task = active.replaces == (job.task == Task::Replace);
        if same_task
            && *active.context == *job.context
            && active.input_revision == job.input_revision
        {
            return Ok(active.id);
        }
        stop(tx, &[active.id], JobStatus::Superseded).await?;
    }

    let id = sqlx::query_scalar!(
        "INSERT INTO jobs (workspace_id, item_id, image_id, context, segments, needs, input_revision, max_attempts, replaces)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id",
        workspace.0,
        item.0,
        image.0,
        Json(job.context) as _,
        job.task != Task::Read,
        &job.needs,
        job.input_revision.0,
        job.max_attempts,
        job.task == Task::Replace
    )
    .fetch_one(&mut **tx)
    .await?;
    tx.charge(ONE_JOB);
    tx.queued_job = true;
    Ok(id)
}

/// Cancels or supersedes those of `jobs` that are active, and takes their leases away. Answers how many.
pub async fn stop(tx: &mut Transaction, jobs: &[JobId], status: JobStatus) -> Result<usize> {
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
