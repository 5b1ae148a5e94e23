//! Webhook subscriptions and their deliveries.
//!
//! A delivery is an intent, written with its event. Its lane is the webhook's id, and its subject `<id>:<cursor>`.
//! It is deleted when it succeeds, and parked when its attempts run out. Parked or not, it expires with age.

use std::time::Duration;

use scribe_domain::{Cursor, EventType, WebhookId, WorkspaceId, limits::WORKSPACE_RECORDS};
use secrecy::SecretString;
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::{Error, Result, Timestamp, Transaction, identity::Keyring, intents::Intent};

const SECRET_PURPOSE: &str = "webhook secret";

pub struct Webhook {
    pub id: WebhookId,
    pub target_url: String,
    /// Empty for every type that is not frequent.
    pub event_types: Vec<String>,
    pub pending: i64,
    pub failed: i64,
    pub expired: i64,
    pub last_expired_at: Option<Timestamp>,
    pub last_delivered_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

pub enum Refusal {
    /// One with this address and these types is there.
    Duplicate,
    /// The workspace has as many as it may.
    Full,
}

pub struct NewWebhook<'a> {
    pub target_url: &'a str,
    pub secret: &'a str,
    pub event_types: &'a [EventType],
}

pub async fn create(
    tx: &mut Transaction,
    keyring: &Keyring,
    webhook: NewWebhook<'_>,
) -> Result<Result<Webhook, Refusal>> {
    let workspace = tx.workspace();
    // Whoever counts must wait for whoever is adding.
    sqlx::query!(
        "SELECT FROM workspaces WHERE id = $1 FOR NO KEY UPDATE",
        workspace.0
    )
    .execute(&mut **tx)
    .await?;
    let event_types: Vec<_> = webhook
        .event_types
        .iter()
        .map(|kind| kind.as_str())
        .collect();
    let is_there = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM webhooks WHERE workspace_id = $1 AND target_url = $2
                              AND event_types @> $3 AND event_types <@ $3) AS "found!""#,
        workspace.0,
        webhook.target_url,
        &event_types as _
    );
    if is_there.fetch_one(&mut **tx).await? {
        return Ok(Err(Refusal::Duplicate));
    }
    let created = sqlx::query_as!(
        Webhook,
        r#"INSERT INTO webhooks (workspace_id, target_url, secret, event_types)
           SELECT $1, $2, $3, $4 WHERE (SELECT count(*) FROM webhooks WHERE workspace_id = $1) < $5
           RETURNING id, target_url, event_types, 0::bigint AS "pending!", 0::bigint AS "failed!", last_delivered_at,
                     expired_deliveries AS expired, last_expired_at, created_at"#,
        workspace.0,
        webhook.target_url,
        keyring.encrypt(SECRET_PURPOSE, workspace, webhook.secret),
        &event_types as _,
        WORKSPACE_RECORDS
    );
    Ok(created
        .fetch_optional(&mut **tx)
        .await?
        .ok_or(Refusal::Full))
}

pub async fn list(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Vec<Webhook>> {
    let webhooks = sqlx::query_as!(
        Webhook,
        r#"SELECT id, target_url, event_types, pending AS "pending!", failed AS "failed!", last_delivered_at,
                  expired_deliveries AS expired, last_expired_at, created_at
           FROM webhooks w, LATERAL (
               SELECT count(*) - count(parked_at) AS pending, count(parked_at) AS failed FROM intents
               WHERE kind = 'webhook' AND workspace_id = w.workspace_id AND lane = w.id::text) d
           WHERE workspace_id = $1 ORDER BY id"#,
        workspace.0
    );
    Ok(webhooks.fetch_all(db).await?)
}

pub async fn exists(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: WebhookId,
) -> Result<bool> {
    let found = sqlx::query!(
        "SELECT id FROM webhooks WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        id.0
    );
    Ok(found.fetch_optional(db).await?.is_some())
}

/// Removes a webhook and its deliveries. False if there was none.
pub async fn delete(tx: &mut Transaction, id: WebhookId) -> Result<bool> {
    let deleted = sqlx::query!(
        "WITH deliveries AS (DELETE FROM intents WHERE kind = 'webhook' AND workspace_id = $1 AND lane = $2::bigint::text)
         DELETE FROM webhooks WHERE workspace_id = $1 AND id = $2",
        tx.workspace().0,
        id.0
    );
    Ok(deleted.execute(&mut **tx).await?.rows_affected() == 1)
}

/// Where a claimed delivery goes, and which event it carries.
pub struct ClaimedDelivery {
    pub webhook: WebhookId,
    pub target_url: String,
    pub secret: SecretString,
    pub cursor: Cursor,
}

/// `None` when the webhook has been deleted.
pub async fn claimed_delivery(
    db: impl PgExecutor<'_>,
    keyring: &Keyring,
    intent: &Intent,
) -> Result<Option<ClaimedDelivery>> {
    let subject = intent.subject.split_once(':');
    let ids = subject
        .and_then(|(id, cursor)| Some((WebhookId(id.parse().ok()?), Cursor(cursor.parse().ok()?))));
    let (webhook, cursor) = ids.ok_or(Error::Corrupt("delivery"))?;
    let workspace = intent.workspace;
    let row = sqlx::query!(
        "SELECT target_url, secret FROM webhooks WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        webhook.0
    );
    let Some(row) = row.fetch_optional(db).await? else {
        return Ok(None);
    };
    let secret = keyring
        .decrypt(SECRET_PURPOSE, workspace, &row.secret)
        .map_err(|_| Error::Corrupt("webhook secret"))?;
    Ok(Some(ClaimedDelivery {
        webhook,
        target_url: row.target_url,
        secret,
        cursor,
    }))
}

pub async fn note_delivered(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: WebhookId,
) -> Result<()> {
    sqlx::query!(
        "UPDATE webhooks SET last_delivered_at = now() WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        id.0
    )
    .execute(db)
    .await?;
    Ok(())
}

/// How many deliveries a webhook has just lost.
pub struct Expired {
    pub workspace: WorkspaceId,
    pub webhook: WebhookId,
    pub deliveries: i64,
}

/// Gives up a bounded number of the deliveries that are older than `keep`, which frees their events, and counts them
/// against their webhooks. One that is in flight is left for the next sweep.
pub async fn expire_deliveries(db: impl PgExecutor<'_>, keep: Duration) -> Result<Vec<Expired>> {
    // It waits for no lock, so it cannot deadlock with `delete`.
    let expired = sqlx::query_as!(
        Expired,
        r#"WITH old AS MATERIALIZED (
               SELECT d.id, w.id AS webhook
               FROM intents d JOIN webhooks w ON w.workspace_id = d.workspace_id AND w.id::text = d.lane
               WHERE d.kind = 'webhook' AND d.created_at < now() - make_interval(secs => $1)
                 AND (d.lease_token IS NULL OR d.lease_expires_at < now())
               LIMIT 20000 FOR UPDATE SKIP LOCKED
           ), deleted AS (DELETE FROM intents WHERE id IN (SELECT id FROM old))
           UPDATE webhooks SET expired_deliveries = expired_deliveries + lost.count, last_expired_at = now()
           FROM (SELECT webhook, count(*) FROM old GROUP BY webhook) lost WHERE id = lost.webhook
           RETURNING workspace_id AS workspace, id AS webhook, lost.count AS "deliveries!""#,
        keep.as_secs_f64()
    );
    Ok(expired.fetch_all(db).await?)
}

pub struct Delivery {
    pub id: i64,
    pub event_id: Uuid,
    pub event_type: String,
    pub attempts: i32,
    pub last_error: Option<String>,
    /// `None` once its attempts have run out.
    pub next_attempt_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

/// A webhook's outstanding deliveries below the id `before`, newest first. `failed` selects by whether they are parked.
pub async fn deliveries(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    webhook: WebhookId,
    failed: Option<bool>,
    before: Option<i64>,
    limit: i64,
) -> Result<Vec<Delivery>> {
    let deliveries = sqlx::query_as!(
        Delivery,
        r#"SELECT d.id, e.id AS event_id, e.kind AS event_type, d.attempts, d.last_error, d.created_at,
                  CASE WHEN d.parked_at IS NULL THEN d.run_at END AS next_attempt_at
           FROM intents d JOIN events e ON e.workspace_id = d.workspace_id
               AND e.cursor = CASE WHEN d.kind = 'webhook' THEN split_part(d.subject, ':', 2)::bigint END
           WHERE d.kind = 'webhook' AND d.workspace_id = $1 AND d.lane = $2 AND d.id < $3
             AND ($4::boolean IS NULL OR $4 = (d.parked_at IS NOT NULL))
           ORDER BY d.id DESC LIMIT $5"#,
        workspace.0,
        webhook.to_string(),
        before.unwrap_or(i64::MAX),
        failed,
        limit
    );
    Ok(deliveries.fetch_all(db).await?)
}

#[derive(Clone, Copy)]
pub enum Resend {
    Delivery(i64),
    AllOf(WebhookId),
}

/// Makes deliveries due now with all their attempts, and counts them. One that is in flight runs once more after that.
pub async fn resend(tx: &mut Transaction, which: Resend) -> Result<u64> {
    let (id, lane) = match which {
        Resend::Delivery(id) => (Some(id), None),
        Resend::AllOf(webhook) => (None, Some(webhook.to_string())),
    };
    let resent = sqlx::query!(
        "UPDATE intents SET generation = generation + 1, attempts = 0, run_at = now(), parked_at = NULL
         WHERE kind = 'webhook' AND workspace_id = $1 AND (id = $2 OR lane = $3)",
        tx.workspace().0,
        id,
        lane
    );
    let resent = resent.execute(&mut **tx).await?.rows_affected();
    tx.queued_intent = true;
    Ok(resent)
}
