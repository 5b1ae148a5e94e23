//! What strangers may read. They name no workspace, so every read goes through the view `published_images`.

use scribe_document::page::{Page, Site};
use scribe_domain::{
    CollectionPath, ImageId, ItemId, ItemRecord, Revision, UploadName, WorkspaceId,
};
use sqlx::PgExecutor;

use super::mirror::Subject;
use crate::{
    Result, Timestamp,
    images::{Image, image_from_row},
};

/// A published page, still compressed, with its image as the public sees it.
pub struct Snapshot {
    pub image: Image,
    pub revision: Revision,
    pub published_at: Timestamp,
    pub(super) content: Vec<u8>,
}

impl Snapshot {
    /// CPU-bound.
    pub fn page(&self, site: &Site) -> Result<Page> {
        crate::pages::decode(&self.image.canvas(site), &self.content)
    }
}

/// Differs whenever the public resources of a subject do, and never returns to an earlier value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    changed: Timestamp,
    pages: i64,
}

/// What an item's manifests say of it.
pub struct About {
    pub name: String,
    /// JSON, from an imported manifest.
    pub description: Option<String>,
    /// Whether the name takes the place of an imported label.
    pub titled: bool,
    pub record: ItemRecord,
    pub collection: CollectionPath,
}

/// Who may read an upload.
pub struct Grant {
    pub workspace: WorkspaceId,
    pub image: ImageId,
    pub published: bool,
}

/// `None` unless something of the subject is published.
pub async fn version(db: impl PgExecutor<'_>, subject: Subject) -> Result<Option<Version>> {
    Ok(match subject {
        Subject::Item(item) => sqlx::query_as!(
            Version,
            r#"SELECT changed AS "changed!", count(*) AS "pages!" FROM published_images WHERE item_id = $1 GROUP BY 1"#,
            item.0
        )
        .fetch_optional(db)
        .await?,
        Subject::Image(image) => {
            sqlx::query_as!(
                Version,
                r#"SELECT changed AS "changed!", 1::bigint AS "pages!" FROM published_images WHERE image_id = $1"#,
                image.0
            )
            .fetch_optional(db)
            .await?
        }
    })
}

/// The published images of an item, in order.
pub async fn images(db: impl PgExecutor<'_>, item: ItemId) -> Result<Vec<Image>> {
    let rows = sqlx::query!(
        r#"SELECT m.id, m.workspace_id, m.item_id, m.position, v.label AS "label!", m.canvas_uri, v.width AS "width!",
                  v.height AS "height!", v.upload_name AS "upload_name: UploadName", v.remote_url, m.given_label,
                  v.turn AS "turn!", v.canvas_turn AS "canvas_turn!", m.master, m.description
           FROM published_images v JOIN item_images m ON m.id = v.image_id WHERE v.item_id = $1 ORDER BY m.position"#,
        item.0
    );
    Ok(rows.map(|row| image_from_row!(row)).fetch_all(db).await?)
}

pub async fn snapshot(db: impl PgExecutor<'_>, image: ImageId) -> Result<Option<Snapshot>> {
    let row = sqlx::query!(
        r#"SELECT m.id, m.workspace_id, m.item_id, m.position, v.label AS "label!", m.canvas_uri, v.width AS "width!",
                  v.height AS "height!", v.upload_name AS "upload_name: UploadName", v.remote_url, m.given_label,
                  v.turn AS "turn!", v.canvas_turn AS "canvas_turn!", m.master, m.description,
                  b.revision AS "revision: Revision", b.published_at, b.content
           FROM published_images v JOIN item_images m ON m.id = v.image_id JOIN publications b ON b.image_id = m.id
           WHERE v.image_id = $1"#,
        image.0
    );
    Ok(row.fetch_optional(db).await?.map(|row| Snapshot {
        revision: row.revision,
        published_at: row.published_at,
        content: row.content,
        image: image_from_row!(row),
    }))
}

pub async fn about(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    item: ItemId,
) -> Result<Option<About>> {
    let row = sqlx::query!(
        "SELECT name, description, titled, record, collection FROM items WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        item.0
    );
    let Some(row) = row.fetch_optional(db).await? else {
        return Ok(None);
    };
    let record = crate::descriptions::read_record(&row.record)?;
    Ok(Some(About {
        name: row.name,
        description: row.description,
        titled: row.titled,
        record,
        collection: row.collection,
    }))
}

/// The items in or below a collection that have a public page, with their names and places.
pub async fn in_collection(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    path: &CollectionPath,
) -> Result<Vec<(ItemId, String, CollectionPath)>> {
    let rows = sqlx::query!(
        "SELECT id, name, collection FROM items i, LATERAL (SELECT FROM published_images WHERE item_id = i.id LIMIT 1) page
         WHERE workspace_id = $1 AND in_collection(collection, $2) ORDER BY id",
        workspace.0,
        path.as_str()
    );
    Ok(rows
        .map(|row| (row.id, row.name, row.collection))
        .fetch_all(db)
        .await?)
}

/// The upload that has taken the place of this one: in public, if its page is published.
pub async fn successor(db: impl PgExecutor<'_>, name: &UploadName) -> Result<Option<UploadName>> {
    let now = sqlx::query_scalar!(
        r#"SELECT coalesce(b.upload_name, m.upload_name) AS "name: UploadName" FROM retired_files r
           JOIN item_images m ON (m.workspace_id, m.item_id, m.id) = (r.workspace_id, r.item_id, r.image_id)
           LEFT JOIN publications b ON (b.workspace_id, b.item_id, b.image_id) = (m.workspace_id, m.item_id, m.id)
           WHERE r.name = $1"#,
        name.as_str()
    );
    Ok(now.fetch_optional(db).await?.flatten())
}

/// `None` unless the upload, its image and its item all belong to one workspace.
pub async fn grant(db: impl PgExecutor<'_>, name: &UploadName) -> Result<Option<Grant>> {
    let grant = sqlx::query_as!(
        Grant,
        r#"SELECT m.workspace_id AS workspace, m.id AS image,
                  EXISTS (SELECT FROM published_images WHERE image_id = m.id AND upload_name = $1) AS "published!"
           FROM item_images m
           JOIN items i ON (i.workspace_id, i.id) = (m.workspace_id, m.item_id)
           JOIN uploads u ON (u.workspace_id, u.name) = (m.workspace_id, $1)
           WHERE m.id = coalesce((SELECT id FROM item_images WHERE upload_name = $1),
                                 (SELECT image_id FROM publications WHERE upload_name = $1))"#,
        name.as_str()
    );
    Ok(grant.fetch_optional(db).await?)
}
