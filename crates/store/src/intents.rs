//! Work outside the database that a transaction promised: removing a blob, mirroring a page, calling a webhook.

use std::time::Duration;

use scribe_domain::{IntentKind, LeaseToken, WorkspaceId};
use sqlx::{PgExecutor, PgPool};

use crate::{Result, Transaction, leases::Leased};

/// An intent under a lease.
#[derive(Clone, Debug)]
pub struct Intent {
    pub id: i64,
    pub workspace: WorkspaceId,
    pub subject: String,
    pub lane: String,
    pub generation: i64,
    /// This one included.
    pub attempts: i32,
    pub token: LeaseToken,
}

/// Promises work on each `(lane, subject)`. One that is promised already starts over, after any run in progress.
pub async fn enqueue(
    tx: &mut Transaction,
    kind: IntentKind,
    work: &[(String, String)],
    delay: Duration,
) -> Result<()> {
    let (lanes, subjects): (Vec<_>, Vec<_>) = work
        .iter()
        .map(|(lane, subject)| (&**lane, &**subject))
        .unzip();
    sqlx::query!(
        "INSERT INTO intents AS i (kind, workspace_id, lane, subject, run_at)
         SELECT $1, $2, lane, subject, now() + make_interval(secs => $5)
         FROM unnest($3::text[], $4::text[]) AS w (lane, subject) ORDER BY subject
         ON CONFLICT (kind, workspace_id, subject) DO UPDATE
         SET generation = i.generation + 1, attempts = 0, run_at = excluded.run_at, parked_at = NULL",
        kind.as_str(),
        tx.workspace().0,
        &lanes as _,
        &subjects as _,
        delay.as_secs_f64()
    )
    .execute(&mut **tx)
    .await?;
    tx.queued_intent |= delay.is_zero();
    Ok(())
}

pub async fn withdraw(tx: &mut Transaction, kind: IntentKind, subject: &str) -> Result<()> {
    let (kind, workspace) = (kind.as_str(), tx.workspace().0);
    sqlx::query!(
        "DELETE FROM intents WHERE kind = $1 AND workspace_id = $2 AND subject = $3",
        kind,
        workspace,
        subject
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Leases the intent that has been due longest, outside the `busy` lanes.
pub async fn claim(
    db: impl PgExecutor<'_>,
    kind: IntentKind,
    busy: &[String],
    lease: Duration,
) -> Result<Option<Intent>> {
    let claimed = sqlx::query_as!(
        Intent,
        r#"UPDATE intents
           SET attempts = attempts + 1, lease_token = $3, lease_expires_at = now() + make_interval(secs => $4)
           WHERE id = (
               SELECT id FROM intents
               WHERE kind = $1 AND parked_at IS NULL AND run_at <= now() AND lane <> ALL ($2)
                 AND (lease_token IS NULL OR lease_expires_at < now())
                 AND NOT ($1 IN ('webhook', 'mirror') AND (SELECT paused FROM deployment))
                 -- So that one workspace's large documents do not hold up everyone's.
                 AND NOT ($1 = 'split_document' AND workspace_id IN (
                     SELECT workspace_id FROM intents WHERE kind = $1 AND lease_token IS NOT NULL AND lease_expires_at >= now()
                     GROUP BY 1 HAVING count(*) >= 2))
               ORDER BY run_at, id LIMIT 1 FOR UPDATE SKIP LOCKED)
           RETURNING id, workspace_id AS workspace, subject, lane, generation, attempts,
                     lease_token AS "token!: LeaseToken""#,
        kind.as_str(),
        busy,
        LeaseToken::generate().0,
        lease.as_secs_f64()
    );
    Ok(claimed.fetch_optional(db).await?)
}

impl Leased for Intent {
    async fn renew(&self, db: &PgPool, duration: Duration) -> Result<bool> {
        let renewed = sqlx::query!(
            "UPDATE intents SET lease_expires_at = now() + make_interval(secs => $3) WHERE id = $1 AND lease_token = $2",
            self.id,
            self.token.0,
            duration.as_secs_f64()
        );
        Ok(renewed.execute(db).await?.rows_affected() == 1)
    }
}

/// Ends the intent, unless it was promised again meanwhile. Call [`hand_back`] after it for that case.
pub async fn complete(db: impl PgExecutor<'_>, intent: &Intent) -> Result<bool> {
    let completed = sqlx::query!(
        "DELETE FROM intents WHERE id = $1 AND lease_token = $2 AND generation = $3",
        intent.id,
        intent.token.0,
        intent.generation
    );
    Ok(completed.execute(db).await?.rows_affected() == 1)
}

/// Gives up the lease without spending an attempt.
pub async fn hand_back(db: impl PgExecutor<'_>, intent: &Intent) -> Result<()> {
    sqlx::query!(
        "UPDATE intents SET lease_token = NULL, attempts = greatest(attempts - 1, 0) WHERE id = $1 AND lease_token = $2",
        intent.id,
        intent.token.0
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Schedules another attempt, or without `retry` parks the intent. A newer generation keeps its own schedule.
pub async fn fail(
    db: impl PgExecutor<'_>,
    intent: &Intent,
    error: &str,
    retry: Option<Duration>,
) -> Result<()> {
    sqlx::query!(
        "UPDATE intents SET lease_token = NULL, last_error = $4,
             run_at = CASE WHEN generation = $3 THEN now() + make_interval(secs => coalesce($5::float8, 0))
                           ELSE run_at END,
             parked_at = CASE WHEN generation = $3 AND $5 IS NULL THEN now() END
         WHERE id = $1 AND lease_token = $2",
        intent.id,
        intent.token.0,
        intent.generation,
        error,
        retry.map(|delay| delay.as_secs_f64())
    )
    .execute(db)
    .await?;
    Ok(())
}
