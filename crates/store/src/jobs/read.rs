use scribe_domain::{
    Advice, AttemptOutcome, ContextSnapshot, Failure, ImageId, ItemId, JobId, JobStatus, Revision,
    WorkspaceId,
};
use sqlx::{PgExecutor, types::Json};

use crate::{Result, Timestamp};

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub id: JobId,
    pub item_id: ItemId,
    pub image_id: ImageId,
    pub context: Json<ContextSnapshot>,
    pub input_revision: Revision,
    pub status: JobStatus,
    pub attempt_count: i32,
    pub max_attempts: i32,
    pub total_segments: i32,
    pub completed_segments: i32,
    pub failed_segments: i32,
    pub current_annotation: Option<String>,
    pub last_annotation: Option<String>,
    pub failure: Option<Failure>,
    pub advice: Option<Advice>,
    /// The service whose outage keeps a pending job from starting.
    pub waiting_for: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

pub struct Attempt {
    pub number: i32,
    pub lease_owner: String,
    pub outcome: AttemptOutcome,
    pub failure: Option<Failure>,
    pub result_revision: Option<Revision>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

/// Which jobs to list.
#[derive(Clone, Copy)]
pub struct Select {
    pub image: Option<ImageId>,
    pub before: Option<JobId>,
    pub limit: i64,
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: JobId,
) -> Result<Option<Job>> {
    let next = Select {
        image: None,
        before: Some(JobId(id.0.saturating_add(1))),
        limit: 1,
    };
    Ok(list(db, workspace, next)
        .await?
        .pop()
        .filter(|job| job.id == id))
}

/// Newest first.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    select: Select,
) -> Result<Vec<Job>> {
    let jobs = sqlx::query_as!(
        Job,
        "WITH chosen AS (
             (SELECT id FROM jobs WHERE $2::bigint IS NULL AND workspace_id = $1 AND id < $3 ORDER BY id DESC LIMIT $4)
             UNION ALL
             (SELECT j.id FROM item_images m
              JOIN jobs j ON (j.workspace_id, j.item_id, j.image_id) = (m.workspace_id, m.item_id, m.id)
              WHERE m.workspace_id = $1 AND m.id = $2 AND j.id < $3 ORDER BY j.id DESC LIMIT $4)
         )
         SELECT j.id, item_id, image_id, context, input_revision, status, attempt_count, max_attempts, total_segments,
                completed_segments, failed_segments, current_annotation, last_annotation, failure, advice, created_at,
                updated_at,
                (SELECT min(service || CASE outages.failure WHEN 'no_credit' THEN $5 ELSE '' END) FROM outages
                 WHERE j.status = 'pending' AND workspace_id = $1 AND service = ANY (j.needs)) AS waiting_for
         FROM jobs j WHERE id = ANY (ARRAY (SELECT id FROM chosen)) ORDER BY j.id DESC",
        workspace.0,
        select.image.map(|image| image.0),
        select.before.map_or(i64::MAX, |job| job.0),
        select.limit,
        super::outages::UNPAID
    );
    Ok(jobs.fetch_all(db).await?)
}

pub async fn attempts_of(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    job: JobId,
) -> Result<Vec<Attempt>> {
    let attempts = sqlx::query_as!(
        Attempt,
        "SELECT number, lease_owner, outcome, failure, result_revision, started_at, finished_at
         FROM job_attempts WHERE workspace_id = $1 AND job_id = $2 ORDER BY number",
        workspace.0,
        job.0
    );
    Ok(attempts.fetch_all(db).await?)
}
