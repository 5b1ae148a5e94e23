//! A store that has gone back in time. Much may have been withheld, deleted or revoked since its backup.

use std::sync::atomic::Ordering;

use sqlx::{PgConnection, PgExecutor};

use crate::{Result, Store};

/// Pauses it, and moves ids and event cursors past any that can have been issued: to at least a thousand for each second
/// since 2025, so that two restores of one backup do not meet either.
pub(crate) async fn pause(db: &mut PgConnection) -> Result<()> {
    sqlx::query!(
        "WITH clock AS (SELECT (extract(epoch FROM now() - '2025-01-01Z') * 1000)::bigint AS least),
              paused AS (UPDATE deployment SET paused = true),
              cursors AS (
                  UPDATE ledgers SET (event_cursor, pruned_cursor) = (
                      SELECT next, next FROM clock, greatest(event_cursor + 1000000000, clock.least) AS next)
              )
         SELECT FROM clock, pg_sequences,
             setval(format('%I.%I', schemaname, sequencename), greatest(last_value + 1000000000, clock.least))
         WHERE schemaname = current_schema() AND data_type = 'bigint'::regtype"
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn reopen(db: impl PgExecutor<'_>) -> Result<()> {
    sqlx::query!("UPDATE deployment SET paused = false")
        .execute(db)
        .await?;
    Ok(())
}

impl Store {
    /// A store is paused only before any server starts on it, so one that has been seen open is not asked again.
    pub async fn is_paused(&self) -> Result<bool> {
        if self.seen_open().load(Ordering::Relaxed) {
            return Ok(false);
        }
        let paused = sqlx::query_scalar!("SELECT paused FROM deployment")
            .fetch_one(self.pool())
            .await?;
        self.seen_open().store(!paused, Ordering::Relaxed);
        Ok(paused)
    }
}

pub struct Returning {
    pub kind: String,
    pub workspace: String,
    pub what: String,
}

/// All that reopening lets out or in.
pub async fn returning(db: impl PgExecutor<'_>) -> Result<Vec<Returning>> {
    let rows = sqlx::query_as!(
        Returning,
        r#"SELECT kind AS "kind!", w.name AS workspace, what AS "what!" FROM (
               SELECT 'published' AS kind, i.workspace_id, format('item_%s %s (%s of its pages)', i.id, i.name, count(*)) AS what
               FROM published_images v JOIN items i ON i.id = v.item_id GROUP BY i.id
               UNION ALL SELECT 'published, in the trash', -b.workspace_id, format('item_%s %s (%s of its pages)', i.id, i.name, count(*))
               FROM publications b JOIN items i ON i.id = b.item_id WHERE b.workspace_id < 0 GROUP BY i.id, b.workspace_id
               UNION ALL SELECT 'key', workspace_id, format('%s %s (%s)', id, name, role) FROM api_keys
               WHERE expires_at IS NULL OR expires_at > now()
               UNION ALL SELECT 'member', workspace_id, format('%s (%s)', email, role)
               FROM memberships JOIN users ON users.id = user_id
               UNION ALL SELECT 'join link', workspace_id, format('%s (%s)', label, role) FROM join_links WHERE expires_at > now()
               UNION ALL SELECT 'webhook', workspace_id, format('%s %s', id, target_url) FROM webhooks
           ) it JOIN workspaces w ON w.id = it.workspace_id ORDER BY 1, 2, 3"#
    );
    Ok(rows.fetch_all(db).await?)
}
