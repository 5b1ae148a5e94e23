//! What a stranger finds by browsing a workspace's site.

use scribe_domain::{CollectionPath, ImageId, ItemId, WorkspaceId};
use sqlx::PgExecutor;

use super::fields;
use crate::{FEW_PAGES, Result, Timestamp, images::Image};

/// Differs whenever anything public in a workspace does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorkspaceVersion {
    changed: Timestamp,
    items: i64,
}

/// The published items that lie directly in one collection, which may be private.
pub struct Place {
    pub path: CollectionPath,
    pub items: i64,
    pub pages: i64,
    pub oldest_item: ItemId,
}

pub struct ListedItem {
    pub first_page: ImageId,
    pub pages: i64,
}

pub struct ListedPage {
    pub item: ItemId,
    pub image: ImageId,
    pub published_at: Timestamp,
    pub is_first_of_item: bool,
}

pub struct FieldValues {
    pub label: String,
    pub values: Vec<String>,
}

/// `None` for a workspace that does not exist.
pub async fn version(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
) -> Result<Option<WorkspaceVersion>> {
    let version = sqlx::query_as!(
        WorkspaceVersion,
        r#"SELECT public_changed_at AS changed, (
               SELECT coalesce(bit_xor(hashtextextended(id::text || extract(epoch FROM updated_at), 0)), 0) FROM items i
               WHERE workspace_id = $1 AND EXISTS (SELECT FROM publications WHERE item_id = i.id)) AS "items!"
           FROM workspaces WHERE id = $1"#,
        workspace.0
    );
    Ok(version.fetch_optional(db).await?)
}

pub async fn places(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Vec<Place>> {
    let places = sqlx::query_as!(
        Place,
        r#"SELECT collection AS path, count(*) AS "items!", sum(pages)::bigint AS "pages!",
                  (array_agg(id ORDER BY id))[1] AS "oldest_item!: ItemId" FROM (
               SELECT i.id, i.collection, count(*) AS pages FROM items i JOIN published_images v ON v.item_id = i.id
               WHERE i.workspace_id = $1 GROUP BY i.id) item
           GROUP BY collection"#,
        workspace.0
    );
    Ok(places.fetch_all(db).await?)
}

/// The published items that lie directly in these collections, oldest first.
pub async fn items(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    places: &[CollectionPath],
    skip: usize,
    limit: usize,
) -> Result<Vec<ListedItem>> {
    let places = Vec::from_iter(places.iter().map(CollectionPath::to_string));
    let items = sqlx::query_as!(
        ListedItem,
        r#"SELECT first_page AS "first_page!: ImageId", pages AS "pages!" FROM (
               SELECT id FROM items i, LATERAL (SELECT FROM published_images WHERE item_id = i.id LIMIT 1) page
               WHERE workspace_id = $1 AND collection = ANY ($2) ORDER BY id OFFSET $3 LIMIT $4
           ) item, LATERAL (
               SELECT (array_agg(m.id ORDER BY m.position))[1] AS first_page, count(*) AS pages
               FROM published_images v JOIN item_images m ON m.id = v.image_id WHERE v.item_id = item.id
           ) counted ORDER BY item.id"#,
        workspace.0,
        &places,
        skip as i64,
        limit as i64
    );
    Ok(items.fetch_all(db).await?)
}

pub async fn first_page(db: impl PgExecutor<'_>, item: ItemId) -> Result<Option<ImageId>> {
    let first = sqlx::query_scalar!(
        "SELECT m.id FROM published_images v JOIN item_images m ON m.id = v.image_id
         WHERE v.item_id = $1 ORDER BY m.position LIMIT 1",
        item.0
    );
    Ok(first.fetch_optional(db).await?)
}

/// All that the workspace has published, item by item.
pub async fn pages(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    skip: usize,
    limit: usize,
) -> Result<Vec<ListedPage>> {
    let pages = sqlx::query_as!(
        ListedPage,
        r#"SELECT b.item_id AS item, b.image_id AS image, b.published_at,
                  b.item_id IS DISTINCT FROM lag(b.item_id) OVER (ORDER BY b.item_id, b.image_id) AS "is_first_of_item!"
           FROM publications b JOIN published_images v USING (image_id) WHERE b.workspace_id = $1
           ORDER BY b.item_id, b.image_id OFFSET $2 LIMIT $3"#,
        workspace.0,
        skip as i64,
        limit as i64
    );
    Ok(pages.fetch_all(db).await?)
}

/// The published pages before and after this one in its item.
pub async fn neighbours(
    db: impl PgExecutor<'_>,
    image: &Image,
) -> Result<(Option<ImageId>, Option<ImageId>)> {
    let row = sqlx::query!(
        r#"WITH few AS (SELECT image_id FROM publications WHERE item_id = $2 LIMIT $4), placed AS (
               SELECT id, position FROM few, LATERAL (SELECT id, position FROM item_images WHERE id = image_id OFFSET 0) m,
                   LATERAL (SELECT FROM published_images WHERE image_id = m.id LIMIT 1) page)
           SELECT CASE WHEN count(*) < $4 THEN (SELECT id FROM placed WHERE position < $3 ORDER BY position DESC LIMIT 1) ELSE (
                      SELECT m.id FROM item_images m, LATERAL (SELECT FROM published_images WHERE image_id = m.id LIMIT 1) page
                      WHERE workspace_id = $1 AND item_id = $2 AND position < $3 ORDER BY position DESC LIMIT 1
                  ) END AS "before: ImageId",
                  CASE WHEN count(*) < $4 THEN (SELECT id FROM placed WHERE position > $3 ORDER BY position LIMIT 1) ELSE (
                      SELECT m.id FROM item_images m, LATERAL (SELECT FROM published_images WHERE image_id = m.id LIMIT 1) page
                      WHERE workspace_id = $1 AND item_id = $2 AND position > $3 ORDER BY position LIMIT 1
                  ) END AS "after: ImageId"
           FROM few"#,
        image.key.workspace.0,
        image.key.item.0,
        image.position,
        FEW_PAGES
    );
    let row = row.fetch_one(db).await?;
    Ok((row.before, row.after))
}

/// The public fields of published items, the commonest first, each with its 100 commonest values of up to 80 characters.
pub async fn field_values(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
) -> Result<Vec<FieldValues>> {
    let rows = sqlx::query!(
        r#"SELECT label AS "label!", lower(label) IN (SELECT label FROM public_fields WHERE workspace_id = $1) AS "is_marked!",
                  coalesce((array_agg(value ORDER BY uses DESC, value) FILTER (WHERE length(value) BETWEEN 1 AND 80))[:100], '{}')
                      AS "values!"
           FROM (SELECT field ->> 'label' AS label, left(field ->> 'value', 81) AS value, count(*) AS uses
                 FROM items i, LATERAL (SELECT FROM published_images WHERE item_id = i.id LIMIT 1) page,
                      jsonb_array_elements(nullif(record, '')::jsonb -> 'fields') AS field
                 WHERE workspace_id = $1 GROUP BY 1, 2) used
           GROUP BY label ORDER BY sum(uses) DESC, label LIMIT 1000"#,
        workspace.0
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    let public = rows.filter(|row| row.is_marked || fields::is_dublin_core(&row.label));
    Ok(Vec::from_iter(public.map(|row| FieldValues {
        label: row.label,
        values: row.values,
    })))
}
