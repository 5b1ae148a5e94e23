//! Canonical pages, with their history, index rows, OCR baselines and ground truth.

pub(crate) mod codec;
pub(crate) mod encoded;
pub mod ground_truth;
pub mod history;
mod reindex;
pub mod runs;

pub(crate) use codec::decode;
pub use codec::off_thread;
pub use reindex::reindex;
pub(crate) use reindex::remake_lines;
use scribe_document::page::{Page, Site};
use scribe_domain::{ImageKey, Revision};
use sqlx::PgExecutor;

use crate::{Result, Timestamp, images::Image};

/// The newest revision of a page, as it was read.
pub struct Current {
    pub page: Page,
    pub revision: Revision,
    pub updated_at: Timestamp,
}

/// The revisions of a page that are set apart.
pub struct Marks {
    pub published: Option<Revision>,
    pub ground_truth: Option<Revision>,
}

pub async fn get(db: impl PgExecutor<'_>, site: &Site, image: &Image) -> Result<Option<Current>> {
    let ImageKey {
        workspace,
        item,
        image: id,
    } = image.key;
    let row = sqlx::query!(
        r#"SELECT revision, revision_steps(image_id, revision) AS "steps!", updated_at FROM pages
           WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)"#,
        workspace.0,
        item.0,
        id.0
    );
    let (Some(row), canvas) = (row.fetch_optional(db).await?, image.canvas(site)) else {
        return Ok(None);
    };
    let page = off_thread(move || decode(&canvas, &row.steps)).await?;
    Ok(Some(Current {
        page,
        revision: row.revision,
        updated_at: row.updated_at,
    }))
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
