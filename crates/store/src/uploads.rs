//! The life of a blob: staged under a removal intent before it is written, attached with the row that names it, and
//! removed behind a tombstone. Its bytes count against the quota for all of that time.

use std::time::Duration;

use scribe_domain::{IntentKind, UploadName, Usage};

use crate::{Result, Transaction, intents};

/// The advisory lock that removals share as they begin, and that a backup has to itself.
pub(crate) const REMOVAL_LOCK: i64 = i64::from_be_bytes(*b"removals");
/// How long a removal that meets a backup is put off.
const POSTPONEMENT: Duration = Duration::from_secs(60);

/// Records a blob that is about to be written. Unless it is attached within `patience`, it is removed.
pub async fn stage(
    tx: &mut Transaction,
    name: &UploadName,
    bytes: i64,
    patience: Duration,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO uploads (name, workspace_id, bytes, state) VALUES ($1, $2, $3, 'staged')",
        name.as_str(),
        tx.workspace().0,
        bytes
    )
    .execute(&mut **tx)
    .await?;
    tx.charge(Usage {
        upload_bytes: bytes,
        ..Usage::NONE
    });
    remove_after(tx, name, patience).await
}

pub(crate) async fn remove_after(
    tx: &mut Transaction,
    name: &UploadName,
    delay: Duration,
) -> Result<()> {
    intents::enqueue(tx, IntentKind::RemoveUpload, &[removal(name)], delay).await
}

/// Claims a staged blob for a new reference, and answers its size. `None` means that its removal has begun.
pub(crate) async fn attach(tx: &mut Transaction, name: &UploadName) -> Result<Option<i64>> {
    let bytes = sqlx::query_scalar!(
        "UPDATE uploads SET state = 'attached' WHERE name = $1 AND workspace_id = $2 AND state = 'staged'
         RETURNING bytes",
        name.as_str(),
        tx.workspace().0
    )
    .fetch_optional(&mut **tx)
    .await?;
    intents::withdraw(tx, IntentKind::RemoveUpload, name.as_str()).await?;
    Ok(bytes)
}

/// Asks for these blobs to be removed now. Any that an image names by then is left alone.
pub async fn discard(tx: &mut Transaction, names: &[UploadName]) -> Result<()> {
    let removals: Vec<_> = names.iter().map(removal).collect();
    intents::enqueue(tx, IntentKind::RemoveUpload, &removals, Duration::ZERO).await
}

fn removal(name: &UploadName) -> (String, String) {
    (name.to_string(), name.to_string())
}

/// Puts the removal off and answers `true` while a backup runs. Otherwise none starts before `tx` has ended.
pub async fn postpone_for_backup(tx: &mut Transaction, name: &UploadName) -> Result<bool> {
    let free = sqlx::query_scalar!(
        r#"SELECT pg_try_advisory_xact_lock_shared($1) AS "free!""#,
        REMOVAL_LOCK
    );
    if free.fetch_one(&mut **tx).await? {
        return Ok(false);
    }
    remove_after(tx, name, POSTPONEMENT).await?;
    Ok(true)
}

/// Sets the tombstone and answers `true`, unless an image, a publication or a document names the blob.
pub async fn begin_removal(tx: &mut Transaction, name: &UploadName) -> Result<bool> {
    // The lock waits for whoever is attaching. The next statement then sees their image.
    sqlx::query!(
        "SELECT FROM uploads WHERE name = $1 FOR UPDATE",
        name.as_str()
    )
    .execute(&mut **tx)
    .await?;
    let unreferenced = sqlx::query_scalar!(
        r#"WITH blob AS (
               SELECT NOT EXISTS (SELECT FROM named_uploads WHERE name = $1) AS unreferenced),
           tombstone AS (UPDATE uploads SET state = 'removing' FROM blob WHERE name = $1 AND unreferenced)
           SELECT unreferenced AS "unreferenced!" FROM blob"#,
        name.as_str()
    );
    Ok(unreferenced.fetch_one(&mut **tx).await?)
}

/// Frees the quota of a blob that is gone.
pub async fn forget(tx: &mut Transaction, name: &UploadName) -> Result<()> {
    let bytes = sqlx::query_scalar!(
        "DELETE FROM uploads WHERE name = $1 AND workspace_id = $2 AND state = 'removing' RETURNING bytes",
        name.as_str(),
        tx.workspace().0
    )
    .fetch_optional(&mut **tx)
    .await?;
    tx.charge(Usage {
        upload_bytes: -bytes.unwrap_or(0),
        ..Usage::NONE
    });
    Ok(())
}
