//! Work that has used up its attempts: parked intents, and failed jobs that nothing has replaced.

use scribe_domain::{Failure, ItemId, WorkspaceId};
use sqlx::PgExecutor;

use crate::Result;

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
               UNION ALL SELECT 'job', failure FROM jobs j WHERE status = 'failed' AND workspace_id > 0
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

/// The items in which a page's latest job has failed.
pub async fn items_with_failed_jobs(db: impl PgExecutor<'_>) -> Result<Vec<(WorkspaceId, ItemId)>> {
    let items = sqlx::query!(
        "SELECT DISTINCT workspace_id, item_id FROM jobs j WHERE status = 'failed' AND workspace_id > 0
             AND NOT EXISTS (SELECT FROM jobs WHERE (item_id, image_id) = (j.item_id, j.image_id) AND id > j.id)
         ORDER BY item_id"
    );
    Ok(items
        .map(|row| (row.workspace_id, row.item_id))
        .fetch_all(db)
        .await?)
}
