//! The files of a batch that are the parts of one document. Each that has arrived names a staged upload.

use std::time::Duration;

use scribe_domain::{ItemId, UploadName, WorkspaceId};
use sqlx::PgExecutor;

use super::Batch;
use crate::{Result, Transaction, uploads};

pub struct Part {
    pub size: i64,
    /// `None` until it has arrived.
    pub upload_name: Option<UploadName>,
}

pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    batch: &Batch,
) -> Result<Vec<Part>> {
    let parts = sqlx::query_as!(
        Part,
        r#"SELECT size, upload_name AS "upload_name: UploadName" FROM upload_batch_files
           WHERE workspace_id = $1 AND batch_id = $2 ORDER BY sequence"#,
        workspace.0,
        batch.id.0
    );
    Ok(parts.fetch_all(db).await?)
}

/// Keeps the upload for `patience`. The caller has locked the batch. `false` means that the part was there already.
pub async fn complete(
    tx: &mut Transaction,
    batch: &Batch,
    sequence: i32,
    upload: &UploadName,
    patience: Duration,
) -> Result<bool> {
    let completed = sqlx::query!(
        "UPDATE upload_batch_files SET status = 'completed', attempt_count = 1, upload_name = $4
         WHERE workspace_id = $1 AND batch_id = $2 AND sequence = $3 AND status = 'pending'",
        tx.workspace().0,
        batch.id.0,
        sequence,
        upload.as_str()
    );
    let completed = completed.execute(&mut **tx).await?.rows_affected() == 1;
    uploads::remove_after(tx, upload, patience).await?;
    Ok(completed)
}

/// If the upload is a part, its batch waits for that again.
pub async fn forget(tx: &mut Transaction, upload: &UploadName) -> Result<()> {
    sqlx::query!(
        "UPDATE upload_batch_files SET status = 'pending', attempt_count = 0, upload_name = NULL WHERE upload_name = $1",
        upload.as_str()
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Removes the uploads of an item's parts. The caller has locked its batches.
pub(crate) async fn discard(tx: &mut Transaction, item: ItemId) -> Result<()> {
    let names = sqlx::query_scalar!(
        r#"UPDATE upload_batch_files f SET upload_name = NULL
           FROM upload_batches b JOIN upload_batch_files old ON (old.workspace_id, old.batch_id) = (b.workspace_id, b.id)
           WHERE b.workspace_id = $1 AND b.item_id = $2 AND b.document_keeps_text IS NOT NULL AND old.upload_name IS NOT NULL
             AND (f.workspace_id, f.batch_id, f.sequence) = (old.workspace_id, old.batch_id, old.sequence)
           RETURNING old.upload_name AS "name!: UploadName""#,
        tx.workspace().0,
        item.0
    );
    let names = names.fetch_all(&mut **tx).await?;
    uploads::discard(tx, &names).await
}
