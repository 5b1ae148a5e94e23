//! OCR baselines, and the pointer to each image's current one.

use scribe_document::page::{Granularity, Page, Site};
use scribe_domain::{ContextId, Revision, RunId, Usage};
use scribe_rules::Baseline;
use sqlx::PgExecutor;

use super::{codec, off_thread};
use crate::{Result, Timestamp, Transaction, images::Image};

pub struct Run {
    pub id: RunId,
    pub context: Option<ContextId>,
    pub provider: String,
    pub model: String,
    /// The page's revision when this became its baseline.
    pub revision: Revision,
    pub baseline: Page,
    /// `None` until a person saves against this baseline.
    pub correction_distance: Option<i32>,
    pub created_at: Timestamp,
}

/// Adds a baseline and makes it the current one. Call it after writing the revision that it belongs to.
pub(crate) async fn record(tx: &mut Transaction, image: &Image, baseline: &Baseline) -> Result<()> {
    let Baseline {
        run: id,
        page: baseline,
        context,
        provider,
        model,
    } = baseline;
    let pages = [baseline.clone(), baseline.only(Granularity::Line)];
    let [content, lines] =
        off_thread(move || pages.map(|page| codec::compress(&page.to_stored()))).await;
    let (content, lines) = (content?, lines?);
    sqlx::query!(
        "WITH run AS (
             INSERT INTO ocr_runs (workspace_id, item_id, image_id, id, context_id, provider, model, content, lines, revision)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, revision FROM pages
             WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)
             RETURNING id
         )
         INSERT INTO current_ocr_runs (workspace_id, item_id, image_id, run_id) SELECT $1, $2, $3, id FROM run
         ON CONFLICT (image_id) DO UPDATE SET run_id = excluded.run_id, correction_distance = NULL
         RETURNING run_id",
        image.key.workspace.0,
        image.key.item.0,
        image.key.image.0,
        id.0,
        context.map(|context| context.0),
        provider,
        model,
        content,
        lines
    )
    .fetch_one(&mut **tx)
    .await?;
    tx.charge(Usage::database_bytes((content.len() + lines.len()) as i64));
    Ok(())
}

/// The run with this id, or with none the image's current one.
pub async fn get(
    db: impl PgExecutor<'_>,
    site: &Site,
    image: &Image,
    id: Option<RunId>,
) -> Result<Option<Run>> {
    let row = sqlx::query!(
        r#"SELECT r.id, r.context_id, r.provider, r.model, r.revision, r.content, r.created_at,
                  CASE WHEN c.run_id = r.id THEN c.correction_distance END AS correction_distance
           FROM ocr_runs r JOIN current_ocr_runs c USING (workspace_id, item_id, image_id)
           WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND r.id = coalesce($4, c.run_id)"#,
        image.key.workspace.0,
        image.key.item.0,
        image.key.image.0,
        id.map(|id| id.0)
    );
    let Some(row) = row.fetch_optional(db).await? else {
        return Ok(None);
    };
    let canvas = image.canvas(site);
    Ok(Some(Run {
        id: row.id.into(),
        context: row.context_id.map(ContextId),
        provider: row.provider,
        model: row.model,
        revision: row.revision.into(),
        baseline: off_thread(move || codec::decode(&canvas, &row.content)).await?,
        correction_distance: row.correction_distance,
        created_at: row.created_at,
    }))
}
