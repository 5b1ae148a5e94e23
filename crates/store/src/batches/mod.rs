//! Upload batches. The batch row is locked before any of its files changes state, which orders attach against cancel.

pub mod files;
pub mod parts;

use std::{collections::HashMap, time::Duration};

use scribe_domain::{
    ApiKeyId, BatchId, BatchStatus, ContextSnapshot, DeclaredFile, ItemId, JobId, ReservationId,
    UserId, WorkspaceId,
};
use sqlx::{PgExecutor, types::Json};

use crate::{Result, Timestamp, Transaction, ledger::Hold};

/// How long a batch's files have their quota kept for them. After that, each is admitted as it comes.
const RESERVATION_LIFETIME: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug)]
pub struct Batch {
    pub id: BatchId,
    pub item_id: ItemId,
    pub user_id: UserId,
    pub api_key_id: Option<ApiKeyId>,
    pub declaration_sha256: Vec<u8>,
    pub context: Json<ContextSnapshot>,
    pub status: BatchStatus,
    pub position_offset: i32,
    pub max_attempts: i32,
    pub reservation_id: ReservationId,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Present if the files are the [`parts`] of one document.
    pub document_keeps_text: Option<bool>,
}

impl Batch {
    pub fn is_document(&self) -> bool {
        self.document_keeps_text.is_some()
    }
}

pub struct NewBatch<'a> {
    pub id: &'a BatchId,
    pub item: ItemId,
    pub user: UserId,
    pub key: Option<ApiKeyId>,
    pub declaration_sha256: &'a [u8],
    pub context: &'a ContextSnapshot,
    pub position_offset: i32,
    pub max_attempts: i32,
    pub files: &'a [DeclaredFile],
    pub document_keeps_text: Option<bool>,
}

/// Declares a batch and reserves room for its files. On `false` the id is taken, and the caller must roll back.
pub async fn create(tx: &mut Transaction, batch: NewBatch<'_>) -> Result<bool> {
    let (workspace, reservation) = (tx.workspace(), ReservationId::generate());
    let created = sqlx::query!(
        "WITH batch AS (
             INSERT INTO upload_batches (workspace_id, id, item_id, user_id, api_key_id, declaration_sha256, context,
                                         position_offset, max_attempts, reservation_id, document_keeps_text)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $12) ON CONFLICT DO NOTHING RETURNING id
         )
         INSERT INTO upload_batch_files (workspace_id, batch_id, sequence, filename, size, sha256)
         SELECT $1, batch.id, f.ordinality, f.filename, f.size, f.sha256
         FROM batch, ROWS FROM (jsonb_to_recordset($11) AS (filename text, size bigint, sha256 text)) WITH ORDINALITY f",
        workspace.0,
        batch.id.0,
        batch.item.0,
        batch.user.0,
        batch.key.map(|key| key.0),
        batch.declaration_sha256,
        Json(batch.context) as _,
        batch.position_offset,
        batch.max_attempts,
        reservation.0,
        Json(batch.files) as _, batch.document_keeps_text
    )
    .execute(&mut **tx)
    .await?;
    let upload_bytes = batch.files.iter().map(|file| file.size).sum();
    let hold = Hold {
        upload_bytes,
        items: 0,
        images: batch
            .document_keeps_text
            .map_or(batch.files.len() as i64, |_| 0),
    };
    tx.reserve(reservation, hold, RESERVATION_LIFETIME).await?;
    Ok(created.rows_affected() > 0)
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: &BatchId,
) -> Result<Option<Batch>> {
    let found = sqlx::query_as!(
        Batch,
        "SELECT id, item_id, user_id, api_key_id, declaration_sha256, context, status, position_offset, max_attempts,
                reservation_id, created_at, updated_at, document_keeps_text
         FROM upload_batches WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        id.0
    );
    Ok(found.fetch_optional(db).await?)
}

/// Locks the batch and answers its status. The item tells it from a later batch that reuses the id.
pub async fn lock(tx: &mut Transaction, batch: &Batch) -> Result<Option<BatchStatus>> {
    let status = sqlx::query_scalar!(
        "UPDATE upload_batches SET updated_at = now() WHERE workspace_id = $1 AND id = $2 AND item_id = $3
         RETURNING status",
        tx.workspace().0,
        batch.id.0,
        batch.item_id.0
    );
    Ok(status.fetch_optional(&mut **tx).await?)
}

/// Ends a locked batch, fences its unfinished files and frees their quota. Answers the jobs of the finished ones.
pub async fn end(tx: &mut Transaction, batch: &Batch, status: BatchStatus) -> Result<Vec<JobId>> {
    let jobs = sqlx::query_scalar!(
        r#"WITH batch AS (UPDATE upload_batches SET status = $3 WHERE workspace_id = $1 AND id = $2),
           unfinished AS (
               UPDATE upload_batch_files SET status = 'canceled', lease_token = NULL
               WHERE workspace_id = $1 AND batch_id = $2 AND status <> 'completed'
           )
           SELECT job_id AS "job!: JobId" FROM upload_batch_files
           WHERE workspace_id = $1 AND batch_id = $2 AND job_id IS NOT NULL"#,
        tx.workspace().0,
        batch.id.0,
        status.as_str()
    )
    .fetch_all(&mut **tx)
    .await?;
    if batch.is_document() {
        parts::discard(tx, batch.item_id).await?;
    }
    tx.release(batch.reservation_id);
    Ok(jobs)
}

/// For each of the items that has any, the ids of its batches in progress, oldest first.
pub async fn open(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: &[ItemId],
) -> Result<HashMap<ItemId, Vec<String>>> {
    let rows = sqlx::query!(
        r#"SELECT item_id, array_agg(id ORDER BY created_at) AS "ids!" FROM upload_batches
           WHERE workspace_id = $1 AND item_id = ANY ($2) AND status = 'in_progress' GROUP BY item_id"#,
        workspace.0,
        items as _
    );
    let rows = rows.fetch_all(db).await?;
    Ok(rows.into_iter().map(|row| (row.item_id, row.ids)).collect())
}
