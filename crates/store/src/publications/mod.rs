//! Published snapshots. A row here is also the grant that lets anyone read the page's image.
//!
//! Every write touches its item first. That orders publishers against each other and against deletion, and makes
//! `items.updated_at` a version of everything public about the item.

mod mirror;
mod public;

pub use mirror::{
    Subject, look_again, mirror_again, mirror_item, mirror_subjects, workspaces_with_images,
};
pub use public::{
    About, Grant, Version, about, grant, images, in_collection, snapshot, successor, version,
};
use scribe_document::page::{Page, Site};
use scribe_domain::{ImageId, ItemId, PageState, Revision, Usage};

use crate::{
    Error, Result, Timestamp, Transaction,
    images::{Image, image_from_row},
    ledger::ROW_BYTES,
};

/// A published page, still compressed.
pub struct Snapshot {
    pub image: Image,
    pub revision: Revision,
    pub published_at: Timestamp,
    content: Vec<u8>,
}

impl Snapshot {
    /// CPU-bound.
    pub fn page(&self, site: &Site) -> Result<Page> {
        let canvas = crate::pages::canvas(site, &self.image);
        let stored =
            zstd::decode_all(&*self.content).map_err(|_| Error::Corrupt("published page"))?;
        Page::from_stored(&canvas, &stored).map_err(|_| Error::Corrupt("published page"))
    }
}

/// A page that cannot change until the transaction ends.
pub struct Locked {
    pub image: ImageId,
    pub revision: Revision,
    pub published: Option<Revision>,
    pub state: PageState,
    /// By itself, or with its item.
    pub is_withheld: bool,
}

/// Locks the pages of an item that the caller has touched, or `only` these, and answers them in the item's order.
pub async fn lock(
    tx: &mut Transaction,
    item: ItemId,
    only: Option<&[ImageId]>,
) -> Result<Vec<Locked>> {
    let locked = sqlx::query_as!(
        Locked,
        r#"WITH p AS MATERIALIZED (
               SELECT workspace_id, item_id, image_id, revision, state, withheld FROM pages
               WHERE workspace_id = $1 AND item_id = $2 AND ($3::bigint[] IS NULL OR image_id = ANY ($3))
               ORDER BY image_id FOR UPDATE)
           SELECT m.id AS image, p.revision AS "revision!: Revision", b.revision AS "published?: Revision",
                  p.state AS "state!: PageState", p.withheld IS NOT NULL
                      OR (SELECT withheld IS NOT NULL FROM items WHERE workspace_id = $1 AND id = $2) AS "is_withheld!"
           FROM p JOIN item_images m ON (m.workspace_id, m.item_id, m.id) = (p.workspace_id, p.item_id, p.image_id)
           LEFT JOIN publications b ON (b.workspace_id, b.item_id, b.image_id) = (m.workspace_id, m.item_id, m.id)
           ORDER BY m.position"#,
        tx.workspace().0,
        item.0,
        only as _
    );
    Ok(locked.fetch_all(&mut **tx).await?)
}

/// Makes the newest revision of these locked pages the public one, and answers the snapshots.
pub async fn publish(
    tx: &mut Transaction,
    item: ItemId,
    pages: &[ImageId],
) -> Result<Vec<Snapshot>> {
    remove(tx, item, Some(pages)).await?;
    let rows = sqlx::query!(
        r#"WITH b AS (
               INSERT INTO publications (image_id, workspace_id, item_id, revision, content)
               SELECT image_id, workspace_id, item_id, revision, content FROM pages
               WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3) RETURNING *)
           SELECT m.id, m.workspace_id, m.item_id, m.position, m.label, m.canvas_uri, m.width, m.height, m.upload_name,
                  m.remote_url, m.given_label, m.turn, m.canvas_turn, m.master,
                  m.description, b.revision AS "revision!: Revision", b.published_at AS "published_at!",
                  b.content AS "content!"
           FROM b JOIN item_images m ON (m.workspace_id, m.item_id, m.id) = (b.workspace_id, b.item_id, b.image_id)
           ORDER BY m.position"#,
        tx.workspace().0,
        item.0,
        pages as _
    );
    let snapshots = rows.map(|row| Snapshot {
        revision: row.revision,
        published_at: row.published_at,
        content: row.content,
        image: image_from_row!(row),
    });
    let snapshots = snapshots.fetch_all(&mut **tx).await?;
    tx.charge(Usage::database_bytes(
        snapshots
            .iter()
            .map(|it| ROW_BYTES + it.content.len() as i64)
            .sum(),
    ));
    Ok(snapshots)
}

/// Promises to bring the mirror up to date for these images and their item's manifest. Call it once, after the writes.
pub async fn mirror_images(tx: &mut Transaction, item: ItemId, images: &[ImageId]) -> Result<()> {
    if images.is_empty() {
        return Ok(());
    }
    mirror_subjects(
        tx,
        images
            .iter()
            .map(|&image| Subject::Image(image))
            .chain([Subject::Item(item)]),
    )
    .await
}

/// Unpublishes the pages of an item that the caller has touched, or `only` these. Answers what was public.
pub async fn withdraw(
    tx: &mut Transaction,
    item: ItemId,
    only: Option<&[ImageId]>,
) -> Result<Vec<(ImageId, Revision)>> {
    let removed = remove(tx, item, only).await?;
    mirror_images(
        tx,
        item,
        &removed.iter().map(|&(image, _)| image).collect::<Vec<_>>(),
    )
    .await?;
    Ok(removed)
}

async fn remove(
    tx: &mut Transaction,
    item: ItemId,
    only: Option<&[ImageId]>,
) -> Result<Vec<(ImageId, Revision)>> {
    let rows = sqlx::query!(
        r#"DELETE FROM publications
           WHERE workspace_id = $1 AND item_id = $2 AND ($3::bigint[] IS NULL OR image_id = ANY ($3))
           RETURNING image_id, revision, octet_length(content) AS "bytes!""#,
        tx.workspace().0,
        item.0,
        only as _
    );
    let rows = rows.fetch_all(&mut **tx).await?;
    tx.charge(-Usage::database_bytes(
        rows.iter()
            .map(|row| ROW_BYTES + i64::from(row.bytes))
            .sum(),
    ));
    Ok(rows
        .into_iter()
        .map(|row| (row.image_id, row.revision))
        .collect())
}
