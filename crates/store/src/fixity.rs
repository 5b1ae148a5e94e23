//! What the blobs hold, and the room that the store takes.

use futures::TryStreamExt;
use scribe_domain::{Patches, UploadName};
use sha2::{Digest, Sha256};
use sqlx::types::Json;

use crate::{Result, Store, blobs::Part};

pub struct Stored {
    pub name: UploadName,
    pub is_image: bool,
}

/// The next upload that a row names.
pub async fn next(store: &Store, after: Option<&UploadName>) -> Result<Option<Stored>> {
    let found = sqlx::query_as!(
        Stored,
        r#"SELECT name AS "name: UploadName", is_image AS "is_image!"
           FROM uploads u, LATERAL (SELECT is_image FROM named_uploads WHERE name = u.name LIMIT 1) named
           WHERE name > $1 ORDER BY name LIMIT 1"#,
        after.map_or("", UploadName::as_str)
    );
    Ok(found.fetch_optional(store.pool()).await?)
}

/// Reads it whole. One that is missing has not changed: that is drift.
pub async fn has_changed(store: &Store, name: &UploadName) -> Result<bool> {
    let Some(blob) = store.blobs().stream(name, Part::Source, false).await? else {
        return Ok(false);
    };
    let digest = blob.body.try_fold(Sha256::new(), async |digest, chunk| {
        Ok(digest.chain_update(chunk))
    });
    Ok(hex::encode(digest.await?.finalize()) != name.sha256())
}

/// A preview that is made now has nothing to blank, whatever the lost one had.
pub async fn forget_display(store: &Store, name: &UploadName) -> Result<()> {
    sqlx::query!(
        "UPDATE uploads SET patches = jsonb_set(patches, '{display}', $2) WHERE name = $1",
        name.as_str(),
        Json(Patches::default()) as _
    )
    .execute(store.pool())
    .await?;
    Ok(())
}

/// In bytes, as on the disk and not as the quota counts.
#[derive(Default)]
pub struct Room {
    pub sources: u64,
    pub previews: u64,
    pub database: u64,
}

pub async fn room(store: &Store) -> Result<Room> {
    let database =
        sqlx::query_scalar!(r#"SELECT pg_database_size(current_database()) AS "bytes!""#);
    let room = Room {
        database: database.fetch_one(store.pool()).await?.unsigned_abs(),
        ..Room::default()
    };
    store
        .blobs()
        .list()
        .try_fold(room, async |mut room, (_, part, size)| {
            *if part == Part::Source {
                &mut room.sources
            } else {
                &mut room.previews
            } += size;
            Ok(room)
        })
        .await
}
