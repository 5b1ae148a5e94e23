//! What a job has already paid for, kept for its next attempt. Whoever writes has passed the attempt's fence.

use scribe_domain::{ImageKey, JobId};
use sqlx::PgExecutor;

use crate::{Result, Transaction};

/// In the order in which they were added.
pub async fn load(db: impl PgExecutor<'_>, image: ImageKey, job: JobId) -> Result<Vec<Vec<u8>>> {
    let ImageKey {
        workspace,
        item,
        image,
    } = image;
    let parts = sqlx::query_scalar!(
        "SELECT content FROM job_checkpoints
         WHERE (workspace_id, item_id, image_id, job_id) = ($1, $2, $3, $4) ORDER BY id",
        workspace.0,
        item.0,
        image.0,
        job.0
    );
    Ok(parts.fetch_all(db).await?)
}

pub async fn add(tx: &mut Transaction, image: ImageKey, job: JobId, content: &[u8]) -> Result<()> {
    let ImageKey {
        workspace,
        item,
        image,
    } = image;
    sqlx::query!(
        "INSERT INTO job_checkpoints (workspace_id, item_id, image_id, job_id, content) VALUES ($1, $2, $3, $4, $5)",
        workspace.0,
        item.0,
        image.0,
        job.0,
        content
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Removes those of every job of the image.
pub async fn clear(tx: &mut Transaction, image: ImageKey) -> Result<()> {
    sqlx::query!(
        "DELETE FROM job_checkpoints WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)",
        image.workspace.0,
        image.item.0,
        image.image.0
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}
