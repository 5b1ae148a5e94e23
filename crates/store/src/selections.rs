//! The items that bulk work is about, and which of their pages an export takes.

use scribe_domain::{CollectionPath, ImageId, ItemId, Selection, WorkspaceId};
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::{Result, Timestamp};

pub struct Selected {
    pub id: ItemId,
    pub name: String,
    pub collection: CollectionPath,
    pub folder: String,
    /// No fewer than its pages.
    pub last_position: i32,
}

/// The first id, the last id and the collection that a query matches a selection with.
pub(crate) fn parameters(selection: &Selection) -> (Uuid, Uuid, &str) {
    match selection {
        Selection::Item(item) => (item.0, item.0, ""),
        Selection::Collection(path) => (Uuid::nil(), Uuid::max(), path.as_str()),
    }
}

/// A selection as a column holds it.
pub(crate) fn key(selection: &Selection) -> String {
    match selection {
        Selection::Item(item) => format!("item:{item}"),
        Selection::Collection(path) => format!("collection:{path}"),
    }
}

pub(crate) fn from_key(key: &str) -> Option<Selection> {
    match key.split_once(':')? {
        ("item", item) => item.parse().ok().map(Selection::Item),
        (_, path) => path.parse().ok().map(Selection::Collection),
    }
}

/// Oldest first. The quota on items bounds how many there are.
pub async fn items(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    selection: &Selection,
) -> Result<Vec<Selected>> {
    let (first, last, collection) = parameters(selection);
    let found = sqlx::query_as!(
        Selected,
        "SELECT id, name, collection, folder, last_position FROM items
         WHERE workspace_id = $1 AND id BETWEEN $2 AND $3 AND in_collection(collection, $4) ORDER BY id",
        workspace.0,
        first,
        last,
        collection
    );
    Ok(found.fetch_all(db).await?)
}

pub async fn ids(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    selection: &Selection,
) -> Result<Vec<ItemId>> {
    Ok(items(db, workspace, selection)
        .await?
        .into_iter()
        .map(|item| item.id)
        .collect())
}

pub struct Changed {
    pub item_id: ItemId,
    pub image_id: ImageId,
    pub is_withheld: bool,
}

/// The pages that got a revision, a place, a label or a description, or were released, since a time. With `settled_only` those must be approved or blank,
/// and becoming so counts as a change.
pub async fn changed(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: &[ItemId],
    since: Option<Timestamp>,
    settled_only: bool,
) -> Result<Vec<Changed>> {
    let found = sqlx::query_as!(
        Changed,
        r#"SELECT p.item_id, p.image_id, p.withheld IS NOT NULL OR i.withheld IS NOT NULL AS "is_withheld!"
           FROM unnest($2::uuid[]) AS chosen (id) JOIN items i USING (id)
           JOIN pages p ON (p.workspace_id, p.item_id) = (i.workspace_id, i.id)
           JOIN item_images m ON m.id = p.image_id
           WHERE i.workspace_id = $1 AND (NOT $4 OR p.state IN ('approved', 'blank'))
             AND greatest(p.updated_at, p.released_at, i.released_at, i.described_at, m.moved_at,
                          CASE WHEN $4 THEN (p.review ->> 'created_at')::timestamptz END)
                 >= coalesce($3::timestamptz, '-infinity')"#,
        workspace.0,
        items as _,
        since,
        settled_only
    );
    Ok(found.fetch_all(db).await?)
}

/// A time before which every change has committed. A change is dated by the start of its transaction.
pub async fn horizon(db: impl PgExecutor<'_>) -> Result<Timestamp> {
    let horizon = sqlx::query_scalar!(
        r#"SELECT least(now(), min(xact_start)) AS "horizon!" FROM pg_stat_activity
           WHERE datname = current_database() AND backend_type = 'client backend'"#
    );
    Ok(horizon.fetch_one(db).await?)
}
