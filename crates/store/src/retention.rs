//! Removing records that have had their time, a bounded number at once.

use std::time::Duration;

use sqlx::{PgExecutor, PgPool};

use crate::Result;

/// Events go from the front of each outbox only, so that a stream can tell whether it has missed any. One that a
/// webhook still waits for stays behind, until [`crate::webhooks::expire_deliveries`] gives its delivery up.
pub async fn prune_events(db: &PgPool, keep: Duration) -> Result<()> {
    let fronts = sqlx::query!(
        r#"SELECT l.workspace_id, coalesce(front.cursor, l.pruned_cursor) AS "through!"
           FROM ledgers l, LATERAL (
               SELECT max(cursor) AS cursor FROM (
                   SELECT cursor, created_at FROM events WHERE workspace_id = l.workspace_id AND cursor > l.pruned_cursor
                   ORDER BY cursor LIMIT 20000) e
               WHERE created_at < now() - make_interval(secs => $1)) front
           WHERE (SELECT created_at FROM events WHERE workspace_id = l.workspace_id ORDER BY cursor LIMIT 1)
               < now() - make_interval(secs => $1)"#,
        keep.as_secs_f64()
    );
    for front in fronts.fetch_all(db).await? {
        let workspace = front.workspace_id.0;
        sqlx::query!(
            "UPDATE ledgers SET pruned_cursor = $2 WHERE workspace_id = $1 AND pruned_cursor < $2",
            workspace,
            front.through
        )
        .execute(db)
        .await?;
        sqlx::query!(
            "DELETE FROM events e WHERE workspace_id = $1 AND cursor <= $2 AND NOT EXISTS (
                 SELECT FROM intents
                 WHERE kind = 'webhook' AND workspace_id = $1 AND split_part(subject, ':', 2) = e.cursor::text)",
            workspace,
            front.through
        )
        .execute(db)
        .await?;
    }
    Ok(())
}

/// Old idempotency keys, audits and visits, and outages that no job waits for any more.
pub async fn prune_records(
    db: impl PgExecutor<'_>,
    keys: Duration,
    audits: Duration,
) -> Result<()> {
    sqlx::query!(
        "WITH keys AS (
             DELETE FROM operations WHERE (workspace_id, kind, key) IN (
                 SELECT workspace_id, kind, key FROM operations
                 WHERE updated_at < now() - make_interval(secs => $1) AND (lease_token IS NULL OR lease_expires_at < now())
                 LIMIT 10000 FOR UPDATE SKIP LOCKED)
         ), audits AS (
             DELETE FROM provider_audits WHERE id IN (
                 SELECT id FROM provider_audits WHERE created_at < now() - make_interval(secs => $2)
                 LIMIT 20000 FOR UPDATE SKIP LOCKED)
         ), visits AS (
             DELETE FROM page_visits WHERE (image_id, user_id) IN (
                 SELECT image_id, user_id FROM page_visits WHERE expires_at < now() FOR UPDATE SKIP LOCKED)
         )
         DELETE FROM outages o WHERE probe_at < now() AND NOT EXISTS (
             SELECT FROM jobs WHERE workspace_id = o.workspace_id AND status IN ('pending', 'running')
               AND o.service = ANY (needs))",
        keys.as_secs_f64(),
        audits.as_secs_f64()
    )
    .execute(db)
    .await?;
    Ok(())
}
