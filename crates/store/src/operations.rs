//! Idempotency keys. A key is leased before any work, and completed in the transaction that commits the work.

use std::time::Duration;

use scribe_domain::{ImageId, ItemId, LeaseToken, OperationKind, ReservationId, WorkspaceId};
use serde_json::Value;
use sqlx::PgPool;

use crate::{Result, Transaction, leases::Leased, ledger::Hold};

/// A key under a lease. The quota that it holds is renewed and released with it.
#[derive(Clone, Debug)]
pub struct Operation {
    pub workspace: WorkspaceId,
    pub kind: OperationKind,
    pub key: String,
    pub token: LeaseToken,
}

impl Operation {
    pub fn reservation(&self) -> ReservationId {
        ReservationId(self.token.0)
    }
}

pub enum Claim {
    Leased,
    Completed(Value),
    Running,
    /// The key was used with another request.
    Different,
}

/// A key that failed, or whose lease ran out, can be leased again by the same request.
pub async fn claim(
    tx: &mut Transaction,
    operation: &Operation,
    request_sha256: &[u8],
    hold: Hold,
    lease: Duration,
) -> Result<Claim> {
    let Operation {
        workspace,
        kind,
        key,
        token,
    } = operation;
    // The update changes nothing, but locks and returns the row that was there.
    let row = sqlx::query!(
        r#"INSERT INTO operations AS o (workspace_id, kind, key, request_sha256) VALUES ($1, $2, $3, $4)
           ON CONFLICT (workspace_id, kind, key) DO UPDATE SET key = o.key
           RETURNING request_sha256 = $4 AS "same!", result, lease_token,
                     coalesce(lease_token IS NOT NULL AND lease_expires_at > now(), false) AS "running!""#,
        workspace.0,
        kind.as_str(),
        key,
        request_sha256
    )
    .fetch_one(&mut **tx)
    .await?;
    // These have no key of the client's choosing, so a failure must not tie a revision to one request.
    let free = matches!(kind, OperationKind::Reprocess | OperationKind::ReplaceImage)
        && row.result.is_none()
        && !row.running;
    match row.result {
        _ if !row.same && !free => return Ok(Claim::Different),
        Some(result) => return Ok(Claim::Completed(result)),
        None if row.running => return Ok(Claim::Running),
        None => {}
    }
    sqlx::query!(
        "UPDATE operations SET request_sha256 = $4, lease_token = $5,
             lease_expires_at = now() + make_interval(secs => $6), updated_at = now()
         WHERE workspace_id = $1 AND kind = $2 AND key = $3",
        workspace.0,
        kind.as_str(),
        key,
        request_sha256,
        token.0,
        lease.as_secs_f64()
    )
    .execute(&mut **tx)
    .await?;
    if let Some(expired) = row.lease_token {
        tx.release(ReservationId(expired));
    }
    tx.reserve(operation.reservation(), hold, lease).await?;
    Ok(Claim::Leased)
}

impl Leased for Operation {
    async fn renew(&self, db: &PgPool, duration: Duration) -> Result<bool> {
        let held = sqlx::query_scalar!(
            r#"WITH renewed AS (
               UPDATE operations SET lease_expires_at = now() + make_interval(secs => $5)
               WHERE workspace_id = $1 AND kind = $2 AND key = $3 AND lease_token = $4 RETURNING lease_expires_at
           ), quota AS (
               UPDATE reservations SET expires_at = renewed.lease_expires_at FROM renewed WHERE id = $4
           )
           SELECT EXISTS (SELECT FROM renewed) AS "held!""#,
            self.workspace.0,
            self.kind.as_str(),
            self.key,
            self.token.0,
            duration.as_secs_f64()
        );
        Ok(held.fetch_one(db).await?)
    }
}

/// The fence, and the first lock of the committing transaction. On `false` the caller must roll back.
#[must_use = "a lost lease must not commit"]
pub async fn lock(tx: &mut Transaction, operation: &Operation) -> Result<bool> {
    let held = sqlx::query!(
        "SELECT FROM operations WHERE workspace_id = $1 AND kind = $2 AND key = $3 AND lease_token = $4 FOR UPDATE",
        operation.workspace.0,
        operation.kind.as_str(),
        operation.key,
        operation.token.0
    );
    Ok(held.fetch_optional(&mut **tx).await?.is_some())
}

/// What a repeat is answered with, for as long as the item and the page exist.
pub struct Completion {
    pub item: ItemId,
    pub page: Option<ImageId>,
    /// Ids and counts, no document text.
    pub result: Value,
}

/// Ends the lease. Without a completion the key is free for a retry; with one, the caller holds [`lock`].
pub async fn end(
    tx: &mut Transaction,
    operation: &Operation,
    completion: Option<Completion>,
) -> Result<()> {
    let page = completion.as_ref().and_then(|done| done.page);
    let (item, result) = completion.map(|done| (done.item, done.result)).unzip();
    sqlx::query!(
        "UPDATE operations SET lease_token = NULL, item_id = $5, result = $6, image_id = $7, updated_at = now()
         WHERE workspace_id = $1 AND kind = $2 AND key = $3 AND lease_token = $4",
        operation.workspace.0,
        operation.kind.as_str(),
        operation.key,
        operation.token.0,
        item.map(|item| item.0), result, page.map(|page| page.0)
    )
    .execute(&mut **tx)
    .await?;
    tx.release(operation.reservation());
    Ok(())
}
