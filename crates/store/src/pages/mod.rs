//! Canonical pages, with their history, index rows, OCR baselines and ground truth.

mod codec;
pub mod ground_truth;
pub mod history;
mod reindex;
pub mod runs;
mod write;

use std::sync::Arc;

pub use codec::{decode, off_thread};
pub use reindex::reindex;
use scribe_document::page::{Canvas, Page, Site};
use scribe_domain::{ImageKey, Revision};
use sqlx::PgExecutor;
pub use write::{NextRevision, Written, commit, create};

use crate::{Result, Timestamp, Transaction, images::Image};

/// The newest revision of a page, as it was read.
#[derive(Clone)]
pub struct Current {
    pub page: Page,
    pub revision: Revision,
    pub updated_at: Timestamp,
    image: ImageKey,
    stored: Arc<Vec<u8>>,
    compressed_bytes: usize,
}

/// The revisions of a page that are set apart.
pub struct Marks {
    pub published: Option<Revision>,
    pub ground_truth: Option<Revision>,
}

struct Row {
    revision: Revision,
    content: Vec<u8>,
    updated_at: Timestamp,
}

impl Row {
    fn decode(self, canvas: &Canvas, image: ImageKey) -> Result<Current> {
        let Self {
            revision,
            content,
            updated_at,
        } = self;
        let stored = codec::decompress(&content)?;
        let page = codec::parse(canvas, &stored)?;
        Ok(Current {
            page,
            revision,
            updated_at,
            image,
            stored: stored.into(),
            compressed_bytes: content.len(),
        })
    }
}

pub fn canvas(site: &Site, image: &Image) -> Canvas {
    site.canvas(image.key.image, image.canvas_uri.as_deref(), image.size)
        .framed(image.size, image.canvas_turn)
}

async fn decoded(row: Option<Row>, site: &Site, image: &Image) -> Result<Option<Current>> {
    let (canvas, key) = (canvas(site, image), image.key);
    off_thread(move || row.map(|row| row.decode(&canvas, key)).transpose()).await
}

pub async fn get(db: impl PgExecutor<'_>, site: &Site, image: &Image) -> Result<Option<Current>> {
    let ImageKey {
        workspace,
        item,
        image: id,
    } = image.key;
    let row = sqlx::query_as!(
        Row,
        "SELECT revision, content, updated_at FROM pages WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)",
        workspace.0,
        item.0,
        id.0
    );
    decoded(row.fetch_optional(db).await?, site, image).await
}

pub async fn lock(tx: &mut Transaction, site: &Site, image: &Image) -> Result<Option<Current>> {
    let ImageKey {
        workspace,
        item,
        image: id,
    } = image.key;
    let row = sqlx::query_as!(
        Row,
        "SELECT revision, content, updated_at FROM pages WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)
         FOR UPDATE",
        workspace.0,
        item.0,
        id.0
    );
    decoded(row.fetch_optional(&mut **tx).await?, site, image).await
}

pub async fn lock_revision(tx: &mut Transaction, image: ImageKey) -> Result<Option<Revision>> {
    let revision = sqlx::query_scalar!(
        "SELECT revision FROM pages WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) FOR UPDATE",
        image.workspace.0,
        image.item.0,
        image.image.0
    );
    Ok(revision.fetch_optional(&mut **tx).await?)
}

/// A page and the lines of its current baseline, from one moment.
pub async fn get_with_baseline(
    db: impl PgExecutor<'_>,
    site: &Site,
    image: &Image,
) -> Result<Option<(Current, Option<Page>)>> {
    let (canvas, key) = (canvas(site, image), image.key);
    let row = sqlx::query!(
        r#"SELECT p.revision, p.content, p.updated_at, r.lines AS "lines?"
           FROM pages p
           LEFT JOIN current_ocr_runs c USING (workspace_id, item_id, image_id)
           LEFT JOIN ocr_runs r ON (r.workspace_id, r.item_id, r.image_id, r.id) = ($1, $2, $3, c.run_id)
           WHERE (p.workspace_id, p.item_id, p.image_id) = ($1, $2, $3)"#,
        key.workspace.0,
        key.item.0,
        key.image.0
    );
    let Some(row) = row.fetch_optional(db).await? else {
        return Ok(None);
    };
    off_thread(move || {
        let baseline = row.lines.map(|lines| decode(&canvas, &lines)).transpose()?;
        let page = Row {
            revision: row.revision,
            content: row.content,
            updated_at: row.updated_at,
        };
        Ok(Some((page.decode(&canvas, key)?, baseline)))
    })
    .await
}

pub async fn marks(db: impl PgExecutor<'_>, image: ImageKey) -> Result<Marks> {
    let marks = sqlx::query_as!(
        Marks,
        r#"SELECT (SELECT revision FROM publications WHERE (workspace_id, item_id, image_id) = ($1, $2, $3))
                      AS "published: Revision",
                  (SELECT revision FROM ground_truth WHERE (workspace_id, item_id, image_id) = ($1, $2, $3))
                      AS "ground_truth: Revision""#,
        image.workspace.0,
        image.item.0,
        image.image.0
    );
    Ok(marks.fetch_one(db).await?)
}
