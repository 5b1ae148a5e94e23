//! How much work waits, runs or is parked in the whole deployment, for the metrics.

use scribe_domain::IntentKind;
use sqlx::PgExecutor;

use crate::Result;

/// The jobs, the intents of one kind, the pages to index, or the holders of another kind of lease.
#[derive(Default)]
pub struct Queue {
    pub name: String,
    /// Due, and not leased.
    pub waiting: i64,
    /// Not due yet: between attempts, or promised for later.
    pub delayed: i64,
    /// How long the oldest of the waiting has been due.
    pub waiting_seconds: f64,
    /// How long ago the oldest unfinished work was asked for, over all its attempts.
    pub lag_seconds: f64,
    pub live_leases: i64,
    pub expired_leases: i64,
    pub parked: i64,
}

/// Also the empty ones.
pub async fn queues(db: impl PgExecutor<'_>) -> Result<Vec<Queue>> {
    let busy = sqlx::query_as!(
        Queue,
        r#"SELECT name AS "name!",
                  count(*) FILTER (WHERE lease IS NULL AND run_at <= now()) AS "waiting!",
                  count(*) FILTER (WHERE lease IS NULL AND run_at > now()) AS "delayed!",
                  greatest(extract(epoch FROM now() - min(run_at) FILTER (WHERE lease IS NULL)), 0)::float8
                      AS "waiting_seconds!",
                  greatest(extract(epoch FROM now() - min(since)), 0)::float8 AS "lag_seconds!",
                  count(*) FILTER (WHERE lease >= now()) AS "live_leases!",
                  count(*) FILTER (WHERE lease < now()) AS "expired_leases!",
                  count(*) FILTER (WHERE parked) AS "parked!"
           FROM (
               SELECT 'job' AS name, run_at, created_at AS since, NULL::timestamptz AS lease, false AS parked
               FROM jobs WHERE status = 'pending'
               UNION ALL SELECT 'job', NULL, created_at, lease_expires_at, false FROM jobs WHERE status = 'running'
               UNION ALL SELECT 'job', NULL, NULL, NULL, true FROM jobs j WHERE status = 'failed' AND workspace_id > 0
                   AND NOT EXISTS (SELECT FROM jobs WHERE (item_id, image_id) = (j.item_id, j.image_id) AND id > j.id)
               UNION ALL SELECT kind, run_at,
                   CASE WHEN attempts = 0 OR last_error IS NULL THEN run_at ELSE created_at END,
                   CASE WHEN lease_token IS NOT NULL THEN lease_expires_at END, false
               FROM intents WHERE parked_at IS NULL
               UNION ALL SELECT kind, NULL, NULL, NULL, true FROM intents WHERE parked_at IS NOT NULL
               UNION ALL SELECT 'index', updated_at, updated_at, NULL, false FROM pages WHERE NOT indexed AND workspace_id > 0
               UNION ALL SELECT 'upload', NULL, NULL, lease_expires_at, false
               FROM upload_batch_files WHERE status = 'processing'
               UNION ALL SELECT 'operation', NULL, NULL, lease_expires_at, false
               FROM operations WHERE lease_token IS NOT NULL
           ) work GROUP BY name"#
    );
    let mut queues = busy.fetch_all(db).await?;
    for name in ["job", "index", "upload", "operation"]
        .into_iter()
        .chain(IntentKind::ALL.iter().map(|it| it.as_str()))
    {
        if !queues.iter().any(|queue| queue.name == name) {
            queues.push(Queue {
                name: name.to_owned(),
                ..Queue::default()
            });
        }
    }
    Ok(queues)
}

/// Pairs of a workspace and a service that is failing for it.
pub async fn outages(db: impl PgExecutor<'_>) -> Result<i64> {
    Ok(
        sqlx::query_scalar!(r#"SELECT count(*) AS "count!" FROM outages"#)
            .fetch_one(db)
            .await?,
    )
}
