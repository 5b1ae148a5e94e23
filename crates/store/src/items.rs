//! Items: an ordered set of images, with what its ingest said of it.

use std::collections::HashMap;

use scribe_domain::{
    Author, CollectionPath, DocumentType, Event, EventType, ItemId, SourceType, Usage, UserId,
    WorkspaceId,
};
use serde_json::json;
use sqlx::{PgExecutor, types::Json};

use crate::{Error, Result, Timestamp, Transaction, ledger::ROW_BYTES, withholdings::Withholding};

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
    pub collection: CollectionPath,
    pub folder: String,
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
    /// For [`crate::descriptions::read_record`].
    pub record: String,
    pub description_version: i64,
    pub collection: CollectionPath,
    pub folder: String,
    pub assignee_id: Option<UserId>,
    pub assignee_name: Option<String>,
    pub withheld: Option<Json<Withholding>>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

pub struct ItemSummary {
    pub id: ItemId,
    pub name: String,
    pub source_type: SourceType,
    pub external_reference_id: String,
    pub collection: CollectionPath,
    pub folder: String,
    pub assignee_id: Option<UserId>,
    pub assignee_name: Option<String>,
    pub withheld: Option<Json<Withholding>>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Which items to list.
#[derive(Debug)]
pub struct Filter<'a> {
    /// Matched literally and without regard to case and accents, in the name. An external reference must match whole.
    pub text: &'a str,
    pub collection: &'a CollectionPath,
    pub assignee: Option<UserId>,
    /// Like `source_url`, it must match whole unless it is empty.
    pub folder: &'a str,
    pub source_url: &'a str,
    /// Only items with a batch in progress that this user started.
    pub unfinished_by: Option<UserId>,
    pub oldest_first: bool,
}

pub fn compress_manifest(manifest: &[u8]) -> Result<Vec<u8>> {
    zstd::encode_all(manifest, 0).map_err(|_| Error::Corrupt("manifest"))
}

pub async fn create(tx: &mut Transaction, item: &NewItem) -> Result<ItemId> {
    let id = ItemId::generate();
    sqlx::query!(
        "INSERT INTO items (id, workspace_id, user_id, name, source_type, source_url, metadata, external_reference_id,
                            idempotency_key, description, source_manifest, collection, folder)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
        id.0,
        tx.workspace().0,
        item.author.user_id.0,
        item.name,
        item.source_type.as_str(),
        item.source_url,
        item.metadata,
        item.external_reference_id,
        item.idempotency_key,
        item.description,
        item.source_manifest,
        item.collection.as_str(),
        item.folder
    )
    .execute(&mut **tx)
    .await?;
    let payload = item.metadata.len()
        + item.description.as_ref().map_or(0, String::len)
        + item.source_manifest.as_ref().map_or(0, Vec::len);
    tx.charge(Usage {
        items: 1,
        ..Usage::database_bytes(ROW_BYTES + payload as i64)
    });
    tx.emit(Event::item(
        EventType::ItemCreated,
        id,
        json!({ "author": item.author }),
    ));
    Ok(id)
}

/// Places that were promised to new pages.
pub struct Places {
    /// The position before the first of them.
    pub after: i32,
    /// How many the item has with them: its pages, and those that a batch or a document has yet to bring.
    pub taken: usize,
    /// Its pages are in a document that is still being sent, and nobody knows yet how many they are.
    pub awaits_document: bool,
}

/// Promises the next `count` positions to the caller, and locks the item. `None` means that it is gone.
pub async fn take_places(tx: &mut Transaction, item: ItemId, count: i32) -> Result<Option<Places>> {
    if !lock_as_changed(tx, item).await? {
        return Ok(None);
    }
    // A statement of its own, so that it sees what the lock's last holder committed.
    let row = sqlx::query!(
        r#"WITH held (last, count) AS (
               SELECT max(position), count(*) FROM item_images WHERE workspace_id = $1 AND item_id = $2
               UNION ALL
               SELECT max(b.position_offset + f.sequence), count(*) FROM upload_batches b
               JOIN upload_batch_files f ON (f.workspace_id, f.batch_id) = (b.workspace_id, b.id)
               WHERE b.workspace_id = $1 AND b.item_id = $2 AND b.status = 'in_progress' AND f.status <> 'completed'
               UNION ALL
               SELECT pages, pages - pages_done FROM documents WHERE workspace_id = $1 AND item_id = $2 AND pages_done < pages
           )
           UPDATE items SET last_position = (SELECT coalesce(max(last), 0) FROM held) + $3
           WHERE workspace_id = $1 AND id = $2
           RETURNING last_position - $3 AS "after!", (SELECT sum(count) FROM held)::integer + $3 AS "taken!",
                     EXISTS (SELECT FROM upload_batches WHERE workspace_id = $1 AND item_id = $2 AND status = 'in_progress'
                                 AND document_keeps_text IS NOT NULL) AS "awaits_document!""#,
        tx.workspace().0,
        item.0,
        count
    );
    let row = row.fetch_one(&mut **tx).await?;
    Ok(Some(Places {
        after: row.after,
        taken: row.taken as usize,
        awaits_document: row.awaits_document,
    }))
}

/// Locks the item, which waits for its deletion or holds that off, and gives it a new version. `false` means that it
/// is gone.
pub async fn lock_as_changed(tx: &mut Transaction, item: ItemId) -> Result<bool> {
    let locked = sqlx::query!(
        "UPDATE items SET updated_at = now() WHERE workspace_id = $1 AND id = $2",
        tx.workspace().0,
        item.0
    );
    Ok(locked.execute(&mut **tx).await?.rows_affected() == 1)
}

/// Locks the item and then its pages and their active jobs, so that none comes, goes or changes. `false` means that it is gone.
pub async fn lock_with_pages(tx: &mut Transaction, item: ItemId) -> Result<bool> {
    let workspace = tx.workspace().0;
    let locked = sqlx::query!(
        "SELECT FROM items WHERE workspace_id = $1 AND id = $2 FOR UPDATE",
        workspace,
        item.0
    );
    let exists = locked.execute(&mut **tx).await?.rows_affected() == 1;
    sqlx::query!(
        "SELECT FROM pages WHERE workspace_id = $1 AND item_id = $2 ORDER BY image_id FOR UPDATE",
        workspace,
        item.0
    )
    .execute(&mut **tx)
    .await?;
    sqlx::query!(
    "SELECT FROM jobs WHERE workspace_id = $1 AND item_id = $2 AND status IN ('pending', 'running') ORDER BY id FOR UPDATE",
    workspace, item.0
).execute(&mut **tx).await?;
    Ok(exists)
}

pub async fn set_document_type(
    tx: &mut Transaction,
    item: ItemId,
    kind: Option<DocumentType>,
) -> Result<bool> {
    let set = sqlx::query!(
        "UPDATE items SET document_type = $3, updated_at = now() WHERE workspace_id = $1 AND id = $2",
        tx.workspace().0,
        item.0,
        kind.map(DocumentType::as_str)
    );
    Ok(set.execute(&mut **tx).await?.rows_affected() == 1)
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    item: ItemId,
) -> Result<Option<Item>> {
    let found = sqlx::query_as!(
        Item,
        "SELECT id, user_id, name, source_type, source_url, metadata, external_reference_id, document_type, record,
                description_version,
                collection, folder, assignee_id, withheld, created_at, updated_at,
                (SELECT coalesce(nullif(name, ''), email) FROM users WHERE id = assignee_id) AS assignee_name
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
    let rows = sqlx::query!(
        "SELECT id, name FROM items WHERE workspace_id = $1 AND id = ANY ($2)",
        workspace.0,
        items as _
    );
    Ok(rows
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|row| (row.id, row.name))
        .collect())
}

/// Ids grow with time, and so give the order.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    filter: Filter<'_>,
    after: Option<ItemId>,
    limit: i64,
) -> Result<Vec<ItemSummary>> {
    // Only one half runs. Each reads the index in its own direction, and so stops at the limit.
    let found = sqlx::query_as!(
        ItemSummary,
        r#"WITH matching AS NOT MATERIALIZED (
               SELECT id FROM items
               WHERE workspace_id = $1 AND ($3 = '' OR strpos(folded(name), folded($3)) > 0 OR external_reference_id = $3)
                 AND in_collection(collection, $5) AND ($6::bigint IS NULL OR assignee_id = $6)
                 AND $8 IN ('', folder) AND $9 IN ('', source_url)
                 AND ($10::bigint IS NULL OR id IN (
                     SELECT item_id FROM upload_batches WHERE workspace_id = $1 AND status = 'in_progress' AND user_id = $10))
           ), chosen AS (
               (SELECT id FROM matching WHERE $7 AND id > $2 ORDER BY id LIMIT $4)
               UNION ALL (SELECT id FROM matching WHERE NOT $7 AND id < $2 ORDER BY id DESC LIMIT $4)
           )
           SELECT i.id, name, source_type, external_reference_id, collection, folder, assignee_id, withheld,
                  (SELECT coalesce(nullif(name, ''), email) FROM users WHERE id = assignee_id) AS assignee_name,
                  created_at, updated_at
           FROM chosen JOIN items i USING (id) ORDER BY CASE WHEN $7 THEN i.id END, i.id DESC"#,
        workspace.0,
        after.map_or(
            if filter.oldest_first {
                uuid::Uuid::nil()
            } else {
                uuid::Uuid::max()
            },
            |item| item.0
        ),
        filter.text,
        limit,
        filter.collection.as_str(),
        filter.assignee.map(|user| user.0),
        filter.oldest_first,
        filter.folder,
        filter.source_url,
        filter.unfinished_by.map(|user| user.0)
    );
    Ok(found.fetch_all(db).await?)
}
