//! What the public gets of an uploaded image.

use scribe_domain::{Patches, UploadName};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::mirror_images;
use crate::{Result, Transaction, items};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Blanking {
    pub source: Patches,
    pub display: Patches,
}

pub struct CleanCopy {
    /// The upload's own, if it has nothing to remove.
    pub name: UploadName,
    pub blanking: Blanking,
}

/// The first that is recorded stays, since its address may have been handed out. A published page moves to it.
pub async fn record(tx: &mut Transaction, upload: &UploadName, copy: &CleanCopy) -> Result<()> {
    let pages = sqlx::query!(
        r#"SELECT b.item_id, b.image_id FROM publications b
           WHERE b.workspace_id = $1 AND b.image_id = coalesce((SELECT id FROM item_images WHERE upload_name = $2),
                                                               (SELECT image_id FROM publications WHERE upload_name = $2))"#,
        tx.workspace().0,
        upload.as_str()
    );
    if let Some(page) = pages.fetch_optional(&mut **tx).await? {
        items::lock_as_changed(tx, page.item_id).await?;
        mirror_images(tx, page.item_id, &[page.image_id]).await?;
    }
    sqlx::query!(
        "UPDATE uploads SET public_name = $3, patches = $4 WHERE workspace_id = $1 AND name = $2 AND public_name IS NULL",
        tx.workspace().0,
        upload.as_str(),
        copy.name.as_str(),
        Json(&copy.blanking) as _
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}
