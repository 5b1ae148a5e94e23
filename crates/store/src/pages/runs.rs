//! OCR baselines, and the pointer to each image's current one.

use scribe_document::page::{Page, Site};
use scribe_domain::{ContextId, Revision, RunId, Usage};
use scribe_rules::Baseline;
use sqlx::PgExecutor;

use super::{
    codec::{self, Written},
    off_thread,
};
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

/// Adds a baseline and makes it the current one. Call it after writing `newest`, from which it is stored as a delta.
pub(crate) async fn record(
    tx: &mut Transaction,
    image: &Image,
    baseline: &Baseline,
    newest: &Written,
) -> Result<()> {
    let (page, source) = (baseline.page.clone(), newest.page.clone());
    let content = off_thread(move || codec::compress(&page.delta_from(&source))).await?;
    sqlx::query!(
        "WITH run AS (
             INSERT INTO ocr_runs (workspace_id, item_id, image_id, id, context_id, provider, model, content, revision)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8, revision FROM pages
             WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)
             RETURNING id
         )
         INSERT INTO current_ocr_runs (workspace_id, item_id, image_id, run_id) SELECT $1, $2, $3, id FROM run
         ON CONFLICT (image_id) DO UPDATE SET run_id = excluded.run_id, correction_distance = NULL
         RETURNING run_id",
        image.key.workspace.0,
        image.key.item.0,
        image.key.image.0,
        baseline.run.0,
        baseline.context.map(|context| context.0),
        baseline.provider,
        baseline.model,
        content
    )
    .fetch_one(&mut **tx)
    .await?;
    tx.charge(Usage::database_bytes(content.len() as i64));
    Ok(())
}

/// Stores as deltas those of a locked page's baselines that stored format 1 kept whole.
pub(super) async fn make_deltas(tx: &mut Transaction, site: &Site, image: &Image) -> Result<()> {
    let runs = sqlx::query_scalar!(
        "SELECT id FROM ocr_runs WHERE image_id = $1",
        image.key.image.0
    );
    for id in runs.fetch_all(&mut **tx).await? {
        let row = sqlx::query!(
            r#"SELECT revision_steps(image_id, revision) AS "steps!", content FROM ocr_runs WHERE id = $1"#,
            id
        );
        let (row, canvas) = (row.fetch_one(&mut **tx).await?, image.canvas(site));
        let (mut steps, size) = (row.steps, row.content.len());
        let delta = off_thread(move || {
            let source = Written::read(&canvas, &steps)?.page;
            steps.push(row.content);
            codec::compress(&Written::read(&canvas, &steps)?.page.delta_from(&source))
        });
        let delta = delta.await?;
        if delta.len() < size {
            sqlx::query!("UPDATE ocr_runs SET content = $2 WHERE id = $1", id, delta)
                .execute(&mut **tx)
                .await?;
            tx.charge(-Usage::database_bytes((size - delta.len()) as i64));
        }
    }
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
        r#"SELECT r.id, r.context_id, r.provider, r.model, r.revision, r.created_at,
                  revision_steps(r.image_id, r.revision) || r.content AS "steps!",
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
        baseline: off_thread(move || codec::decode(&canvas, &row.steps)).await?,
        correction_distance: row.correction_distance,
        created_at: row.created_at,
    }))
}
