//! Revisions that people approved as correct. Later saves leave the mark where it is.

use scribe_document::page::{Page, Site};
use scribe_domain::{ContextId, DocumentType, ImageKey, ItemId, RunId, WorkspaceId};
use sqlx::PgExecutor;

use super::{codec, off_thread};
use crate::{
    Result, Timestamp, Transaction,
    images::{Image, image_from_row},
};

pub struct Marked {
    pub image: Image,
    pub document_type: Option<DocumentType>,
    /// The baseline when it was marked.
    pub run: Option<RunId>,
    pub marked_at: Timestamp,
}

/// Marks the page's newest revision, or with `marked` false withdraws the mark. The caller has locked the page.
pub(crate) async fn set(tx: &mut Transaction, image: ImageKey, marked: bool) -> Result<()> {
    sqlx::query!(
        "DELETE FROM ground_truth WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)",
        image.workspace.0,
        image.item.0,
        image.image.0
    )
    .execute(&mut **tx)
    .await?;
    sqlx::query!(
        "INSERT INTO ground_truth (workspace_id, item_id, image_id, revision, run_id)
         SELECT $1, $2, $3, p.revision, c.run_id
         FROM pages p LEFT JOIN current_ocr_runs c USING (workspace_id, item_id, image_id)
         WHERE (workspace_id, item_id, image_id) = ($1::bigint, $2::uuid, $3::bigint) AND $4",
        image.workspace.0,
        image.item.0,
        image.image.0,
        marked
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// In the order of items and their pages. `context` is that of the baseline. What is withheld is left out.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    context: Option<ContextId>,
    items: Option<&[ItemId]>,
    limit: i64,
) -> Result<Vec<Marked>> {
    let rows = sqlx::query!(
        r#"SELECT m.id, m.workspace_id, m.item_id, m.position, m.label, m.canvas_uri, m.width, m.height, m.upload_name,
                  m.remote_url, m.given_label, m.turn, m.canvas_turn, m.master,
                  NULL::text AS description, i.document_type, g.run_id, g.marked_at
           FROM ground_truth g
           JOIN item_images m ON (m.workspace_id, m.item_id, m.id) = (g.workspace_id, g.item_id, g.image_id)
           JOIN items i ON (i.workspace_id, i.id) = (g.workspace_id, g.item_id)
           JOIN pages p ON (p.workspace_id, p.item_id, p.image_id) = (g.workspace_id, g.item_id, g.image_id)
           LEFT JOIN ocr_runs r ON (r.workspace_id, r.item_id, r.image_id, r.id) = ($1, g.item_id, g.image_id, g.run_id)
           WHERE g.workspace_id = $1 AND ($2::bigint IS NULL OR r.context_id = $2) AND i.withheld IS NULL
             AND p.withheld IS NULL AND ($3::uuid[] IS NULL OR g.item_id IN (SELECT unnest($3)))
           ORDER BY m.item_id, m.position LIMIT $4"#,
        workspace.0,
        context.map(|context| context.0),
        items as _,
        limit
    );
    let marked = rows.map(|row| Marked {
        document_type: row.document_type,
        run: row.run_id.map(RunId),
        marked_at: row.marked_at,
        image: image_from_row!(row),
    });
    Ok(marked.fetch_all(db).await?)
}

pub async fn page(db: impl PgExecutor<'_>, site: &Site, image: &Image) -> Result<Option<Page>> {
    let steps = sqlx::query_scalar!(
        r#"SELECT revision_steps(image_id, revision) AS "steps!" FROM ground_truth
           WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)"#,
        image.key.workspace.0,
        image.key.item.0,
        image.key.image.0
    );
    let (steps, canvas) = (steps.fetch_optional(db).await?, image.canvas(site));
    off_thread(move || {
        steps
            .map(|steps| codec::decode(&canvas, &steps))
            .transpose()
    })
    .await
}
