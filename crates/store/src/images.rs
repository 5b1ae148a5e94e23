//! The images of items.

use std::collections::HashMap;

use scribe_document::geometry::{CanvasSpace, Size};
use scribe_domain::{
    CollectionPath, ImageId, ItemId, JobId, JobStatus, MasterFile, PageState, Revision, TextOrigin,
    Usage, WorkspaceId,
};
pub use scribe_rules::{Image, Source};
use sqlx::{PgExecutor, types::Json};

use crate::{
    Result, Transaction, ledger::ROW_BYTES, review::Review, uploads, withholdings::Withholding,
};

#[derive(Clone, Debug)]
pub struct NewImage {
    pub position: i32,
    pub label: String,
    /// For readers, where `label` is only the name of a file.
    pub given_label: Option<String>,
    /// `None` when Scribe mints the Canvas.
    pub canvas_uri: Option<String>,
    pub size: Size<CanvasSpace>,
    pub source: Source,
    /// JSON: what an imported manifest said of this Canvas and its image.
    pub description: Option<String>,
    pub master: Option<MasterFile>,
}

impl NewImage {
    /// On a Canvas that Scribe mints.
    pub fn new(position: i32, label: String, size: Size<CanvasSpace>, source: Source) -> Self {
        Self {
            position,
            label,
            given_label: None,
            canvas_uri: None,
            size,
            source,
            description: None,
            master: None,
        }
    }
}

/// An image with how far its page has come.
#[derive(Clone, Debug)]
pub struct ImageState {
    pub image: Image,
    pub revision: Revision,
    pub corrected: bool,
    pub published: Option<Revision>,
    pub latest_job: Option<(JobId, JobStatus)>,
    pub state: PageState,
    pub origin: TextOrigin,
    pub ocr_sha256: Option<String>,
    pub review: Option<Review>,
    /// Of the page itself.
    pub withholding: Option<Withholding>,
    /// By itself, or with its item.
    pub is_withheld: bool,
    pub open_by: Option<String>,
}

/// Builds an [`Image`] from a row with the columns of `item_images`.
macro_rules! image_from_row {
    ($row:ident) => {
        $crate::images::Image {
            key: scribe_domain::ImageKey {
                workspace: $row.workspace_id,
                item: $row.item_id,
                image: $row.id,
            },
            position: $row.position,
            filename: $row.label,
            given_label: $row.given_label,
            turn: scribe_document::geometry::Rotation::new($row.turn.into()),
            canvas_turn: scribe_document::geometry::Rotation::new($row.canvas_turn.into()),
            master: $row.master.map(|master| master.0),
            canvas_uri: $row.canvas_uri,
            size: scribe_document::geometry::Size::new(
                $row.width.unsigned_abs(),
                $row.height.unsigned_abs(),
            ),
            source: match $row.upload_name {
                Some(name) => $crate::images::Source::Upload(name),
                None => $crate::images::Source::Remote($row.remote_url.unwrap_or_default()),
            },
            description: $row.description,
        }
    };
}
pub(crate) use image_from_row;

/// Adds an image to an item that the caller made or locked. `None` means that its upload is already being removed,
/// and the caller must roll back.
pub(crate) async fn create(
    tx: &mut Transaction,
    item: ItemId,
    image: NewImage,
) -> Result<Option<Image>> {
    let (upload, remote, storage_bytes) = match &image.source {
        Source::Remote(url) => (None, Some(url), 0),
        Source::Upload(name) => match uploads::attach(tx, name).await? {
            Some(bytes) => (Some(name.as_str()), None, bytes),
            None => return Ok(None),
        },
    };
    let row = sqlx::query!(
        "INSERT INTO item_images (workspace_id, item_id, position, label, canvas_uri, width, height, upload_name,
                                  remote_url, storage_bytes, description, master, given_label)
         VALUES ($1, $2, $3, $4, $5, $6::bigint, $7::bigint, $8, $9, $10, $11, $12, $13)
         RETURNING id, workspace_id, item_id, position, label, canvas_uri, width, height, upload_name, remote_url,
                   description, given_label, turn, canvas_turn, master",
        tx.workspace().0,
        item.0,
        image.position,
        image.label,
        image.canvas_uri,
        i64::from(image.size.width),
        i64::from(image.size.height),
        upload,
        remote,
        storage_bytes,
        image.description,
        image.master.as_ref().map(Json) as _,
        image.given_label
    )
    .fetch_one(&mut **tx)
    .await?;
    let payload = image
        .description
        .map_or(0, |description| description.len() as i64);
    tx.charge(Usage {
        images: 1,
        ..Usage::database_bytes(ROW_BYTES + payload)
    });
    Ok(Some(image_from_row!(row)))
}

/// An image whose item is missing from the same workspace is not found.
pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    image: ImageId,
) -> Result<Option<Image>> {
    let row = sqlx::query!(
        "SELECT m.id, m.workspace_id, m.item_id, m.position, m.label, m.canvas_uri, m.width, m.height, m.upload_name,
                m.remote_url, m.given_label, m.turn, m.canvas_turn, m.master,
                m.description
         FROM item_images m JOIN items i ON (i.workspace_id, i.id) = (m.workspace_id, m.item_id)
         WHERE m.workspace_id = $1 AND m.id = $2",
        workspace.0,
        image.0
    );
    Ok(row
        .fetch_optional(db)
        .await?
        .map(|row| image_from_row!(row)))
}

/// Which images of an item to read.
#[derive(Clone, Copy)]
pub enum Select {
    All,
    First,
    Only(ImageId),
    /// Up to `count`, from this position on.
    From {
        position: i32,
        count: i64,
    },
}

/// The selected images of each of `items`, in order.
pub async fn states(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: &[ItemId],
    select: Select,
) -> Result<Vec<ImageState>> {
    let (from, limit) = match select {
        Select::All => (0, None),
        Select::First => (0, Some(1)),
        Select::From { position, count } => (position, Some(count)),
        Select::Only(image) => {
            let mut found = read_states(db, workspace, &[], 0, None, &[image]).await?;
            found.retain(|state| items.contains(&state.image.key.item));
            return Ok(found);
        }
    };
    read_states(db, workspace, items, from, limit, &[]).await
}

/// Where an image stands in its item.
pub struct Surroundings {
    pub previous: Option<ImageId>,
    pub next: Option<ImageId>,
    pub last_position: i32,
    pub item_name: String,
    pub collection: CollectionPath,
    pub item_withheld: Option<Json<Withholding>>,
}

pub async fn surroundings(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    image: ImageId,
) -> Result<Option<Surroundings>> {
    let found = sqlx::query_as!(
        Surroundings,
        r#"SELECT (SELECT id FROM item_images WHERE workspace_id = $1 AND item_id = i.id AND position < m.position
                   ORDER BY position DESC LIMIT 1) AS "previous: ImageId",
                  (SELECT id FROM item_images WHERE workspace_id = $1 AND item_id = i.id AND position > m.position
                   ORDER BY position LIMIT 1) AS "next: ImageId",
                  (SELECT position FROM item_images WHERE workspace_id = $1 AND item_id = i.id
                   ORDER BY position DESC LIMIT 1) AS "last_position!",
                  i.name AS item_name, i.collection, i.withheld AS item_withheld
           FROM item_images m JOIN items i ON (i.workspace_id, i.id) = (m.workspace_id, m.item_id)
           WHERE m.workspace_id = $1 AND m.id = $2"#,
        workspace.0,
        image.0
    );
    Ok(found.fetch_optional(db).await?)
}

/// Those of `images` that are in the workspace, whatever their items.
pub async fn states_of(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    images: &[ImageId],
) -> Result<HashMap<ImageId, ImageState>> {
    Ok(read_states(db, workspace, &[], 0, None, images)
        .await?
        .into_iter()
        .map(|state| (state.image.key.image, state))
        .collect())
}

async fn read_states(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: &[ItemId],
    from: i32,
    limit: Option<i64>,
    others: &[ImageId],
) -> Result<Vec<ImageState>> {
    let rows = sqlx::query!(
        r#"SELECT m.id, m.workspace_id, m.item_id, m.position, m.label, m.canvas_uri, m.width, m.height, m.upload_name,
                  m.remote_url, m.given_label, m.turn, m.canvas_turn, m.master,
                  m.description, p.revision, p.corrected, b.revision AS "published?: Revision",
                  j.id AS "job?: JobId", j.status AS "job_status?: JobStatus", p.state, p.origin,
                  p.ocr_sha256, p.review, p.withheld,
                  p.withheld IS NOT NULL OR i.withheld IS NOT NULL AS "is_withheld!",
                  (SELECT name FROM page_visits WHERE (workspace_id, image_id) = ($1, m.id) AND expires_at > now()
                   ORDER BY opened_at LIMIT 1) AS open_by
           FROM item_images m JOIN items i ON (i.workspace_id, i.id) = (m.workspace_id, m.item_id)
           JOIN pages p ON (p.workspace_id, p.item_id, p.image_id) = (m.workspace_id, m.item_id, m.id)
           LEFT JOIN publications b ON (b.workspace_id, b.item_id, b.image_id) = (m.workspace_id, m.item_id, m.id)
           LEFT JOIN LATERAL (
               SELECT id, status FROM jobs WHERE (workspace_id, item_id, image_id) = (m.workspace_id, m.item_id, m.id)
               ORDER BY id DESC LIMIT 1) j ON true
           WHERE m.workspace_id = $1 AND m.id = ANY ($5::bigint[] || ARRAY (
               SELECT chosen.id FROM unnest($2::uuid[]) AS i (id), LATERAL (
                   SELECT id FROM item_images WHERE workspace_id = $1 AND item_id = i.id AND position >= $3
                   ORDER BY position LIMIT $4) chosen))
           ORDER BY m.item_id, m.position"#,
        workspace.0,
        items as _,
        from,
        limit,
        others as _
    );
    let states = rows.map(|row| ImageState {
        revision: row.revision,
        corrected: row.corrected,
        published: row.published,
        latest_job: row.job.zip(row.job_status),
        state: row.state,
        origin: row.origin,
        ocr_sha256: row.ocr_sha256,
        review: row.review.map(|review| review.0),
        withholding: row.withheld.map(|withholding| withholding.0),
        is_withheld: row.is_withheld,
        open_by: row.open_by,
        image: image_from_row!(row),
    });
    Ok(states.fetch_all(db).await?)
}
