//! Items: an ordered set of images, with what its ingest said of it.

use std::collections::HashMap;

use scribe_domain::{Author, DocumentType, EventType, ItemId, SourceType, Usage, UserId, WorkspaceId};
use serde_json::json;
use sqlx::PgExecutor;

use crate::{Change, Error, Event, Result, Timestamp, ledger::ROW_BYTES};

#[derive(Clone, Debug)]
pub struct NewItem {
    pub author: Author,
    pub name: String,
    pub source_type: SourceType,
    pub source_url: String,
    pub metadata: String,
    pub external_reference_id: String,
    pub idempotency_key: String,
    /// JSON: what an imported manifest said of the whole.
    pub description: Option<String>,
    /// An imported Presentation 3 manifest, from [`compress_manifest`].
    pub source_manifest: Option<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub id: ItemId,
    pub user_id: UserId,
    pub name: String,
    pub source_type: SourceType,
    pub source_url: String,
    pub metadata: String,
    pub external_reference_id: String,
    pub document_type: Option<DocumentType>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

pub struct ItemSummary {
    pub id: ItemId,
    pub name: String,
    pub source_type: SourceType,
    pub external_reference_id: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Counts of an item's images.
pub struct Progress {
    pub images: i64,
    pub transcribing: i64,
    pub failed: i64,
    pub corrected: i64,
    pub published: i64,
    /// Still in its document.
    pub splitting: i64,
}

pub fn compress_manifest(manifest: &[u8]) -> Result<Vec<u8>> {
    zstd::encode_all(manifest, 0).map_err(|_| Error::Corrupt("manifest"))
}

pub async fn create(change: &mut Change, item: &NewItem) -> Result<ItemId> {
    let id = ItemId::generate();
    sqlx::query!(
        "INSERT INTO items (id, workspace_id, user_id, name, source_type, source_url, metadata, external_reference_id,
                            idempotency_key, description, source_manifest)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        id.0,
        change.workspace().0,
        item.author.user_id.0,
        item.name,
        item.source_type.as_str(),
        item.source_url,
        item.metadata,
        item.external_reference_id,
        item.idempotency_key,
        item.description,
        item.source_manifest
    )
    .execute(&mut **change)
    .await?;
    let payload = item.metadata.len()
        + item.description.as_ref().map_or(0, String::len)
        + item.source_manifest.as_ref().map_or(0, Vec::len);
    change.charge(Usage { items: 1, ..Usage::database_bytes(ROW_BYTES + payload as i64) });
    change.emit(Event::item(EventType::ItemCreated, id, json!({ "author": item.author })));
    Ok(id)
}

/// Promises the next `count` positions to the caller, and answers the position before them. It locks the item.
pub async fn take_positions(change: &mut Change, item: ItemId, count: i32) -> Result<Option<i32>> {
    let before = sqlx::query_scalar!(
        r#"UPDATE items SET last_position = last_position + $3, updated_at = now()
           WHERE workspace_id = $1 AND id = $2 RETURNING last_position - $3 AS "before!""#,
        change.workspace().0,
        item.0,
        count
    );
    Ok(before.fetch_optional(&mut **change).await?)
}

/// Locks the item, which waits for its deletion or holds that off. `false` means that it is gone.
pub async fn touch(change: &mut Change, item: ItemId) -> Result<bool> {
    Ok(take_positions(change, item, 0).await?.is_some())
}

pub async fn rename(change: &mut Change, item: ItemId, name: &str) -> Result<bool> {
    let renamed = sqlx::query!(
        "UPDATE items SET name = $3, updated_at = now() WHERE workspace_id = $1 AND id = $2",
        change.workspace().0,
        item.0,
        name
    );
    Ok(renamed.execute(&mut **change).await?.rows_affected() == 1)
}

pub async fn set_document_type(change: &mut Change, item: ItemId, kind: Option<DocumentType>) -> Result<bool> {
    let set = sqlx::query!(
        "UPDATE items SET document_type = $3, updated_at = now() WHERE workspace_id = $1 AND id = $2",
        change.workspace().0,
        item.0,
        kind.map(DocumentType::as_str)
    );
    Ok(set.execute(&mut **change).await?.rows_affected() == 1)
}

pub async fn get(db: impl PgExecutor<'_>, workspace: WorkspaceId, item: ItemId) -> Result<Option<Item>> {
    let found = sqlx::query_as!(
        Item,
        "SELECT id, user_id, name, source_type, source_url, metadata, external_reference_id, document_type,
                created_at, updated_at
         FROM items WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        item.0
    );
    Ok(found.fetch_optional(db).await?)
}

pub async fn names(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: &[ItemId],
) -> Result<HashMap<ItemId, String>> {
    let rows =
        sqlx::query!("SELECT id, name FROM items WHERE workspace_id = $1 AND id = ANY ($2)", workspace.0, items as _);
    Ok(rows.fetch_all(db).await?.into_iter().map(|row| (row.id, row.name)).collect())
}

/// Newest first, since ids grow with time. `text` is matched literally and without regard to case.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    text: &str,
    before: Option<ItemId>,
    limit: i64,
) -> Result<Vec<ItemSummary>> {
    let found = sqlx::query_as!(
        ItemSummary,
        "SELECT id, name, source_type, external_reference_id, created_at, updated_at FROM items
         WHERE workspace_id = $1 AND id < $2 AND (strpos(lower(name), lower($3)) > 0 OR external_reference_id = $3)
         ORDER BY id DESC LIMIT $4",
        workspace.0,
        before.map_or(uuid::Uuid::max(), |item| item.0),
        text,
        limit
    );
    Ok(found.fetch_all(db).await?)
}

/// One for each of `items`, in their order.
pub async fn progress(db: impl PgExecutor<'_>, workspace: WorkspaceId, items: &[ItemId]) -> Result<Vec<Progress>> {
    let counts = sqlx::query_as!(
        Progress,
        r#"SELECT (SELECT count(*) FROM item_images WHERE workspace_id = $1 AND item_id = i.id) AS "images!",
                  latest.transcribing AS "transcribing!", latest.failed AS "failed!",
                  (SELECT count(*) FROM pages WHERE workspace_id = $1 AND item_id = i.id AND corrected) AS "corrected!",
                  (SELECT count(*) FROM publications WHERE workspace_id = $1 AND item_id = i.id) AS "published!",
                  coalesce((SELECT pages - pages_done FROM documents WHERE workspace_id = $1 AND item_id = i.id), 0)::bigint AS "splitting!"
           FROM unnest($2::uuid[]) WITH ORDINALITY AS i (id, place), LATERAL (
               SELECT count(*) FILTER (WHERE status IN ('pending', 'running')) AS transcribing,
                      count(*) FILTER (WHERE status = 'failed') AS failed
               FROM (SELECT DISTINCT ON (image_id) status FROM jobs WHERE workspace_id = $1 AND item_id = i.id
                     ORDER BY image_id DESC, id DESC) j) latest
           ORDER BY i.place"#,
        workspace.0,
        items as _
    );
    Ok(counts.fetch_all(db).await?)
}
