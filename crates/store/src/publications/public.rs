//! What strangers may read. They name no workspace, so every read goes through the view `published_images`.

use scribe_document::page::{Page, Site};
use scribe_domain::{
    CollectionPath, ImageId, ItemId, ItemRecord, Revision, UploadName, WorkspaceId,
};
use sqlx::{PgExecutor, types::Json};

use super::{clean_copies::Blanking, fields, mirror::Subject};
use crate::{
    Result, Timestamp,
    images::{Image, image_from_row},
};

/// A published page, still compressed, with its image as the public sees it.
pub struct Snapshot {
    pub image: Image,
    pub revision: Revision,
    pub published_at: Timestamp,
    pub(super) steps: Vec<Vec<u8>>,
}

impl Snapshot {
    /// Without its private notes. CPU-bound.
    pub fn page(&self, site: &Site) -> Result<Page> {
        Ok(crate::pages::decode(&self.image.canvas(site), &self.steps)?.for_the_public())
    }
}

/// Differs whenever the public resources of a subject do, and never returns to an earlier value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    changed: Timestamp,
    workspace_changed: Timestamp,
    pages: i64,
}

/// What an item's manifests say of it.
pub struct About {
    pub name: String,
    /// JSON, from an imported manifest.
    pub description: Option<String>,
    /// Whether the name takes the place of an imported label.
    pub titled: bool,
    /// Without its private fields.
    pub record: ItemRecord,
    /// The address of the nearest public collection above it.
    pub collection: Option<CollectionPath>,
}

/// Who may read an upload.
pub struct Grant {
    pub workspace: WorkspaceId,
    pub image: ImageId,
    pub published: bool,
    pub upload: UploadName,
    /// Both are `None` until the upload has been looked at.
    pub public_name: Option<UploadName>,
    pub blanking: Option<Json<Blanking>>,
}

/// `None` unless something of the subject is published.
pub async fn version(db: impl PgExecutor<'_>, subject: Subject) -> Result<Option<Version>> {
    Ok(match subject {
        Subject::Item(item) => sqlx::query_as!(
            Version,
            r#"SELECT changed AS "changed!", count(*) AS "pages!", (SELECT w.public_changed_at
                   FROM workspaces w JOIN items i ON i.workspace_id = w.id WHERE i.id = $1) AS "workspace_changed!"
               FROM published_images WHERE item_id = $1 GROUP BY 1"#,
            item.0
        )
        .fetch_optional(db)
        .await?,
        Subject::Image(image) => {
            sqlx::query_as!(
                Version,
                r#"SELECT changed AS "changed!", 1::bigint AS "pages!", (SELECT w.public_changed_at
                       FROM workspaces w JOIN items i ON i.workspace_id = w.id WHERE i.id = v.item_id) AS "workspace_changed!"
                   FROM published_images v WHERE image_id = $1"#,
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
        r#"SELECT m.id, m.workspace_id, m.item_id, m.position, '' AS "label!", m.canvas_uri, v.width AS "width!",
                  v.height AS "height!", v.remote_url,
                  coalesce((SELECT public_name FROM uploads WHERE name = v.upload_name), v.upload_name) AS "upload_name: UploadName",
                  m.given_label,
                  v.turn AS "turn!", v.canvas_turn AS "canvas_turn!", m.master, m.description
           FROM published_images v JOIN item_images m ON m.id = v.image_id WHERE v.item_id = $1 ORDER BY m.position"#,
        item.0
    );
    Ok(rows.map(|row| image_from_row!(row)).fetch_all(db).await?)
}

pub async fn snapshot(db: impl PgExecutor<'_>, image: ImageId) -> Result<Option<Snapshot>> {
    let row = sqlx::query!(
        r#"SELECT m.id, m.workspace_id, m.item_id, m.position, '' AS "label!", m.canvas_uri, v.width AS "width!",
                  v.height AS "height!", v.remote_url,
                  coalesce((SELECT public_name FROM uploads WHERE name = v.upload_name), v.upload_name) AS "upload_name: UploadName",
                  m.given_label,
                  v.turn AS "turn!", v.canvas_turn AS "canvas_turn!", m.master, m.description,
                  b.revision AS "revision: Revision", b.published_at, revision_steps(m.id, b.revision) AS "steps!"
           FROM published_images v JOIN item_images m ON m.id = v.image_id JOIN publications b ON b.image_id = m.id
           WHERE v.image_id = $1"#,
        image.0
    );
    Ok(row.fetch_optional(db).await?.map(|row| Snapshot {
        revision: row.revision,
        published_at: row.published_at,
        steps: row.steps,
        image: image_from_row!(row),
    }))
}

pub async fn about(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    item: ItemId,
) -> Result<Option<About>> {
    let row = sqlx::query!(
        r#"SELECT name, description, titled, record,
                  ARRAY (SELECT field ->> 'label' FROM jsonb_array_elements(nullif(record, '')::jsonb -> 'fields') AS field
                         WHERE lower(field ->> 'label') IN (SELECT label FROM public_fields WHERE workspace_id = $1)) AS "marked!",
                  (SELECT address FROM public_collections WHERE workspace_id = $1 AND in_collection(collection, path)
                   ORDER BY length(path) DESC LIMIT 1) AS "address: CollectionPath"
           FROM items WHERE workspace_id = $1 AND id = $2"#,
        workspace.0,
        item.0
    );
    let Some(row) = row.fetch_optional(db).await? else {
        return Ok(None);
    };
    let mut record = crate::descriptions::read_record(&row.record)?;
    record
        .fields
        .retain(|field| fields::is_dublin_core(&field.label) || row.marked.contains(&field.label));
    Ok(Some(About {
        name: row.name,
        description: row.description,
        titled: row.titled,
        record,
        collection: row.address,
    }))
}

/// The upload that has taken the place of this one: in public, if its page is published.
pub async fn successor(db: impl PgExecutor<'_>, name: &UploadName) -> Result<Option<UploadName>> {
    let now = sqlx::query_scalar!(
        r#"SELECT coalesce(b.upload_name, m.upload_name) AS "name: UploadName" FROM retired_files r
           JOIN item_images m ON (m.workspace_id, m.item_id, m.id) = (r.workspace_id, r.item_id, r.image_id)
           LEFT JOIN publications b ON (b.workspace_id, b.item_id, b.image_id) = (m.workspace_id, m.item_id, m.id)
           WHERE r.name = $1 OR r.public_name = $1"#,
        name.as_str()
    );
    Ok(now.fetch_optional(db).await?.flatten())
}

/// By the name of an upload, or of its clean copy. `None` unless the upload, its image and its item all belong to one
/// workspace.
pub async fn grant(db: impl PgExecutor<'_>, name: &UploadName) -> Result<Option<Grant>> {
    let grant = sqlx::query_as!(
        Grant,
        r#"SELECT m.workspace_id AS workspace, m.id AS image, u.name AS "upload: UploadName",
                  u.public_name AS "public_name: UploadName", u.patches AS "blanking: _",
                  EXISTS (SELECT FROM published_images WHERE image_id = m.id AND upload_name = u.name) AS "published!"
           FROM uploads u
           JOIN item_images m ON m.workspace_id = u.workspace_id
               AND m.id = coalesce((SELECT id FROM item_images WHERE upload_name = u.name),
                                   (SELECT image_id FROM publications WHERE upload_name = u.name))
           JOIN items i ON (i.workspace_id, i.id) = (m.workspace_id, m.item_id)
           WHERE u.name = $1 OR u.public_name = $1"#,
        name.as_str()
    );
    Ok(grant.fetch_optional(db).await?)
}
