//! Work that has used up its attempts: parked intents, and failed jobs that nothing has replaced.

use scribe_domain::{Failure, ImageKey, JobId};
use sqlx::PgExecutor;

use crate::{Limit, Result, Store, contexts::checkpoints, jobs::ONE_JOB, pages};

/// Alike work that failed for the same reason.
pub struct Parked {
    /// `job`, or the kind of an intent.
    pub kind: String,
    pub reason: String,
    pub count: i64,
}

pub async fn list(db: impl PgExecutor<'_>) -> Result<Vec<Parked>> {
    let groups = sqlx::query_as!(
        Parked,
        r#"SELECT kind AS "kind!", coalesce(reason, '') AS "reason!", count(*) AS "count!" FROM (
               SELECT kind, last_error AS reason FROM intents WHERE parked_at IS NOT NULL
               UNION ALL SELECT 'job', failure FROM jobs j WHERE status = 'failed'
                   AND NOT EXISTS (SELECT FROM jobs WHERE (item_id, image_id) = (j.item_id, j.image_id) AND id > j.id)
           ) parked GROUP BY 1, 2 ORDER BY 1, 2"#
    );
    let mut groups = groups.fetch_all(db).await?;
    for group in &mut groups {
        if let Ok(failure) = group.reason.parse::<Failure>() {
            group.reason = failure.message().to_owned();
        }
    }
    Ok(groups)
}

/// Makes every parked intent due, with all its attempts. Answers how many there were.
pub async fn requeue_intents(db: impl PgExecutor<'_>) -> Result<u64> {
    let requeued = sqlx::query!(
        "UPDATE intents SET attempts = 0, run_at = now(), parked_at = NULL WHERE parked_at IS NOT NULL"
    );
    Ok(requeued.execute(db).await?.rows_affected())
}

/// Gives each failed job that is still its page's latest so many more `attempts`. Answers how many there were.
pub async fn requeue_jobs(store: &Store, attempts: i32) -> Result<u64> {
    let failed = sqlx::query!(
        "SELECT id, workspace_id, item_id, image_id FROM jobs WHERE status = 'failed' ORDER BY id"
    );
    let mut requeued = 0;
    for job in failed.fetch_all(store.pool()).await? {
        let image = ImageKey {
            workspace: job.workspace_id,
            item: job.item_id,
            image: job.image_id,
        };
        requeued += requeue_job(store, image, job.id, attempts).await?;
    }
    Ok(requeued)
}

async fn requeue_job(store: &Store, image: ImageKey, job: JobId, attempts: i32) -> Result<u64> {
    let mut tx = store.transaction(image.workspace).await?;
    pages::lock_revision(&mut tx, image).await?;
    let lines_read = sqlx::query_scalar!(
        "UPDATE jobs j SET status = 'pending', failure = NULL, max_attempts = attempt_count + $3, run_at = now(),
             updated_at = now()
         WHERE workspace_id = $1 AND id = $2 AND status = 'failed'
             AND NOT EXISTS (SELECT FROM jobs WHERE (item_id, image_id) = (j.item_id, j.image_id) AND id > j.id)
         RETURNING completed_segments",
        image.workspace.0,
        job.0,
        attempts
    );
    let Some(lines_read) = lines_read.fetch_optional(&mut *tx).await? else {
        return Ok(0);
    };
    // Checkpoints also record which lines were refused, and those are what is to be tried again.
    if lines_read == 0 {
        checkpoints::clear(&mut tx, image).await?;
    }
    tx.charge(ONE_JOB);
    tx.commit(Limit::None).await?;
    Ok(1)
}
