//! The files of a batch, and the lease under which each is processed.

use std::time::Duration;

use scribe_domain::{BatchId, Failure, FileStatus, ImageId, JobId, LeaseToken, WorkspaceId};
use sqlx::{PgExecutor, PgPool};

use super::Batch;
use crate::{Result, Transaction, leases::Leased};

#[derive(Clone, Debug)]
pub struct File {
    pub sequence: i32,
    pub filename: String,
    pub size: i64,
    pub sha256: String,
    /// A file whose lease has run out reads as failed.
    pub status: FileStatus,
    pub attempt_count: i32,
    pub image_id: Option<ImageId>,
    pub job_id: Option<JobId>,
    pub error_message: Option<String>,
}

pub struct Counts {
    pub completed: i64,
    pub failed: i64,
    pub total: i64,
}

#[derive(Clone, Debug)]
pub struct FileLease {
    pub workspace: WorkspaceId,
    pub batch: BatchId,
    pub sequence: i32,
    pub token: LeaseToken,
}

/// All files in order, or only the one with `sequence`.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    batch: &BatchId,
    sequence: Option<i32>,
) -> Result<Vec<File>> {
    let rows = sqlx::query!(
        r#"SELECT f.sequence, f.filename, f.size, f.sha256, f.status, f.attempt_count, f.image_id, f.job_id,
                  f.error_message, j.failure AS "job_failure?: Failure",
                  f.status = 'processing' AND f.lease_expires_at < now() AS "expired!"
           FROM upload_batch_files f
           LEFT JOIN jobs j ON (j.workspace_id, j.id) = (f.workspace_id, f.job_id) AND j.status = 'failed'
           WHERE f.workspace_id = $1 AND f.batch_id = $2
             AND f.sequence BETWEEN coalesce($3, 1) AND coalesce($3, 2147483647)
           ORDER BY f.sequence"#,
        workspace.0,
        batch.0,
        sequence
    );
    let files = rows.map(|row| {
        let failure = if row.expired {
            Some(Failure::LeaseExpired)
        } else {
            row.job_failure
        };
        File {
            sequence: row.sequence,
            filename: row.filename,
            size: row.size,
            sha256: row.sha256,
            status: if row.expired {
                FileStatus::Failed
            } else {
                row.status
            },
            attempt_count: row.attempt_count,
            image_id: row.image_id,
            job_id: row.job_id,
            error_message: failure
                .map(|failure| failure.message().to_owned())
                .or(row.error_message),
        }
    });
    Ok(files.fetch_all(db).await?)
}

pub async fn count(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    batch: &BatchId,
) -> Result<Counts> {
    let counts = sqlx::query_as!(
        Counts,
        r#"SELECT count(*) FILTER (WHERE status = 'completed') AS "completed!", count(*) AS "total!",
                  count(*) FILTER (WHERE status = 'failed' OR status = 'processing' AND lease_expires_at < now())
                      AS "failed!"
           FROM upload_batch_files WHERE workspace_id = $1 AND batch_id = $2"#,
        workspace.0,
        batch.0
    );
    Ok(counts.fetch_one(db).await?)
}

/// Spends an attempt on a file that nobody holds. On `false`, the file's state says why not.
pub async fn claim(
    db: impl PgExecutor<'_>,
    batch: &Batch,
    lease: &FileLease,
    duration: Duration,
) -> Result<bool> {
    let claimed = sqlx::query!(
        "UPDATE upload_batch_files
         SET status = 'processing', attempt_count = attempt_count + 1, error_message = NULL, lease_token = $4,
             lease_expires_at = now() + make_interval(secs => $5)
         WHERE workspace_id = $1 AND batch_id = $2 AND sequence = $3 AND attempt_count < $6
           AND (status IN ('pending', 'failed') OR status = 'processing' AND lease_expires_at < now())",
        lease.workspace.0,
        lease.batch.0,
        lease.sequence,
        lease.token.0,
        duration.as_secs_f64(),
        batch.max_attempts
    );
    Ok(claimed.execute(db).await?.rows_affected() == 1)
}

impl Leased for FileLease {
    async fn renew(&self, db: &PgPool, duration: Duration) -> Result<bool> {
        let renewed = sqlx::query!(
            "UPDATE upload_batch_files SET lease_expires_at = now() + make_interval(secs => $5)
         WHERE workspace_id = $1 AND batch_id = $2 AND sequence = $3 AND lease_token = $4",
            self.workspace.0,
            self.batch.0,
            self.sequence,
            self.token.0,
            duration.as_secs_f64()
        );
        Ok(renewed.execute(db).await?.rows_affected() == 1)
    }
}

/// The fence, taken after the batch's lock. On `false` the caller must roll back.
pub async fn lock(tx: &mut Transaction, lease: &FileLease) -> Result<bool> {
    let held = sqlx::query!(
        "SELECT FROM upload_batch_files
         WHERE workspace_id = $1 AND batch_id = $2 AND sequence = $3 AND lease_token = $4 FOR UPDATE",
        lease.workspace.0,
        lease.batch.0,
        lease.sequence,
        lease.token.0
    );
    Ok(held.fetch_optional(&mut **tx).await?.is_some())
}

/// The caller holds [`lock`].
pub async fn complete(
    tx: &mut Transaction,
    lease: &FileLease,
    image: ImageId,
    job: Option<JobId>,
) -> Result<()> {
    sqlx::query!(
        "UPDATE upload_batch_files SET status = 'completed', lease_token = NULL, image_id = $4, job_id = $5
         WHERE workspace_id = $1 AND batch_id = $2 AND sequence = $3",
        lease.workspace.0,
        lease.batch.0,
        lease.sequence,
        image.0,
        job.map(|job| job.0)
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Gives up the lease. The attempt is given back unless it was `spent`.
pub async fn fail(
    db: impl PgExecutor<'_>,
    lease: &FileLease,
    message: &str,
    spent: bool,
) -> Result<()> {
    sqlx::query!(
        "UPDATE upload_batch_files
         SET status = 'failed', lease_token = NULL, error_message = $5, attempt_count = attempt_count - (NOT $6)::integer
         WHERE workspace_id = $1 AND batch_id = $2 AND sequence = $3 AND lease_token = $4",
        lease.workspace.0,
        lease.batch.0,
        lease.sequence,
        lease.token.0,
        message,
        spent
    )
    .execute(db)
    .await?;
    Ok(())
}
