//! Reads what the rules need to know of pages, with the version that fences a write which was decided on it.

use scribe_document::page::{Granularity, Site};
use scribe_domain::{
    ContextSnapshot, ImageId, ImageKey, InHouseModels, ItemId, JobId, JobStatus, Revision,
    WorkspaceId,
};
use scribe_rules::{JobOrder, LatestJob, PageFacts, Standing, Text};
use sqlx::{PgExecutor, types::Json};

use crate::{
    Result, Timestamp, Transaction,
    images::{self, NewImage, image_from_row},
    jobs,
    pages::{codec::Written, decode, off_thread},
};

/// What the facts depend on beside the rows.
#[derive(Clone, Copy)]
pub struct Deployment<'a> {
    pub site: &'a Site,
    pub in_house: &'a InHouseModels,
}

/// A page at one moment.
#[derive(Clone)]
pub struct StoredPage {
    pub(crate) facts: PageFacts,
    pub(crate) version: i64,
    pub(crate) updated_at: Timestamp,
    /// It comes with the facts' text.
    pub(crate) written: Option<Written>,
}

impl StoredPage {
    pub fn facts(&self) -> &PageFacts {
        &self.facts
    }

    /// When its newest revision was made.
    pub fn updated_at(&self) -> Timestamp {
        self.updated_at
    }

    /// An estimate. The parsed page and its baseline take about twice what the stored form does.
    pub fn memory(&self) -> usize {
        2 * self.written.as_ref().map_or(0, Written::bytes)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    WithText,
    WithoutText,
}

pub async fn of_page(
    db: impl PgExecutor<'_>,
    deployment: Deployment<'_>,
    image: ImageKey,
    detail: Detail,
) -> Result<Option<StoredPage>> {
    Ok(read(
        db,
        deployment,
        (image.workspace, image.item),
        Some(image.image),
        detail,
    )
    .await?
    .pop())
}

/// In the item's order, without their text.
pub async fn of_item(
    db: impl PgExecutor<'_>,
    deployment: Deployment<'_>,
    workspace: WorkspaceId,
    item: ItemId,
) -> Result<Vec<StoredPage>> {
    read(db, deployment, (workspace, item), None, Detail::WithoutText).await
}

/// Adds an image to an item that the caller made or locked, with a page at revision 0 that must now arrive. `None`
/// means that its upload is already being removed, and the caller must roll back.
pub async fn of_new_page(
    tx: &mut Transaction,
    site: &Site,
    item: ItemId,
    image: NewImage,
) -> Result<Option<StoredPage>> {
    let Some(image) = images::create(tx, item, image).await? else {
        return Ok(None);
    };
    let row = sqlx::query!(
        r#"INSERT INTO pages (workspace_id, item_id, image_id, revision) VALUES ($1, $2, $3, 0)
           RETURNING version, updated_at, (SELECT withheld IS NOT NULL FROM items WHERE id = $2) AS "item_is_withheld!""#,
        image.key.workspace.0,
        item.0,
        image.key.image.0
    );
    let row = row.fetch_one(&mut **tx).await?;
    let written = Written::nothing(&image.canvas(site));
    let facts = PageFacts {
        text: Some(Text {
            page: written.page.clone(),
            baseline: None,
        }),
        image,
        revision: Revision(0),
        standing: Standing::NEW,
        is_withheld: false,
        is_returned: false,
        item_is_withheld: row.item_is_withheld,
        published: None,
        ground_truth: None,
        job: None,
    };
    Ok(Some(StoredPage {
        facts,
        version: row.version,
        updated_at: row.updated_at,
        written: Some(written),
    }))
}

async fn read(
    db: impl PgExecutor<'_>,
    deployment: Deployment<'_>,
    (workspace, item): (WorkspaceId, ItemId),
    only: Option<ImageId>,
    detail: Detail,
) -> Result<Vec<StoredPage>> {
    // Only one half of `chosen` runs, so that the cost of one page does not grow with its item.
    let rows = sqlx::query!(
        r#"WITH chosen AS (
               SELECT $3::bigint AS id WHERE $3 IS NOT NULL
               UNION ALL SELECT image_id FROM pages WHERE item_id = $2 AND $3 IS NULL
           )
           SELECT m.id, m.workspace_id, m.item_id, m.position, m.label, m.canvas_uri, m.width, m.height, m.upload_name,
                  m.remote_url, m.given_label, m.turn, m.canvas_turn, m.master,
                  CASE WHEN $3 IS NOT NULL THEN m.description END AS description,
                  p.version, p.revision, p.updated_at, p.state, p.origin, p.corrected, p.worked_on, p.ocr_sha256,
                  coalesce(p.review ->> 'note', '') <> '' AS "is_returned!",
                  p.withheld IS NOT NULL AS "is_withheld!", i.withheld IS NOT NULL AS "item_is_withheld!",
                  (SELECT revision FROM publications WHERE (workspace_id, item_id, image_id) = ($1, $2, m.id))
                      AS "published: Revision",
                  (SELECT revision FROM ground_truth WHERE (workspace_id, item_id, image_id) = ($1, $2, m.id))
                      AS "ground_truth: Revision",
                  CASE WHEN $4 THEN revision_steps(m.id, p.revision) END AS steps,
                  (SELECT revision_steps(m.id, r.revision) || r.content FROM current_ocr_runs c JOIN ocr_runs r ON r.id = c.run_id
                   WHERE $4 AND c.image_id = m.id AND (r.workspace_id, r.item_id, r.image_id) = ($1, $2, m.id)) AS baseline,
                  j.id AS "job?: JobId", j.status AS "status?: JobStatus", j.context AS "context?: Json<ContextSnapshot>",
                  j.segments AS "segments?", j.replaces AS "replaces?", j.mandate AS "mandate?",
                  j.input_revision AS "input_revision?: Revision", j.max_attempts AS "max_attempts?"
           FROM chosen JOIN item_images m ON m.id = chosen.id
           JOIN items i ON (i.workspace_id, i.id) = (m.workspace_id, m.item_id)
           JOIN pages p ON (p.workspace_id, p.item_id, p.image_id) = (m.workspace_id, m.item_id, m.id)
           LEFT JOIN LATERAL (
               SELECT * FROM jobs WHERE (workspace_id, item_id, image_id) = ($1, $2, m.id) ORDER BY id DESC LIMIT 1) j ON true
           WHERE m.workspace_id = $1 AND m.item_id IS NOT DISTINCT FROM $2 ORDER BY m.position"#,
        workspace.0,
        item.0,
        only.map(|image| image.0),
        detail == Detail::WithText
    );
    let mut pages = Vec::new();
    for row in rows.fetch_all(db).await? {
        let job = || {
            let context = row.context?.0;
            Some(LatestJob {
                id: row.job?,
                status: row.status?,
                task: jobs::task(row.segments?, row.replaces?),
                mandate: jobs::mandate(&row.mandate?),
                input_revision: row.input_revision?,
                order: JobOrder {
                    in_house: deployment.in_house.runs(&context.models),
                    context,
                    max_attempts: row.max_attempts?,
                },
            })
        };
        let (job, image) = (job(), image_from_row!(row));
        let (text, written) = match row.steps {
            Some(steps) => {
                let canvas = image.canvas(deployment.site);
                off_thread(move || -> Result<_> {
                    let written = Written::read(&canvas, &steps)?;
                    let baseline = row
                        .baseline
                        .map(|steps| decode(&canvas, &steps))
                        .transpose()?;
                    let text = Text {
                        page: written.page.reframed(&canvas),
                        baseline: baseline.map(|page| page.only(Granularity::Line)),
                    };
                    Ok((Some(text), Some(written)))
                })
                .await?
            }
            None => (None, None),
        };
        let standing = Standing {
            state: row.state,
            origin: row.origin,
            corrected: row.corrected,
            worked_on: row.worked_on,
            ocr_sha256: row.ocr_sha256,
        };
        let facts = PageFacts {
            image,
            revision: row.revision,
            standing,
            is_withheld: row.is_withheld,
            is_returned: row.is_returned,
            item_is_withheld: row.item_is_withheld,
            published: row.published,
            ground_truth: row.ground_truth,
            job,
            text,
        };
        pages.push(StoredPage {
            facts,
            version: row.version,
            updated_at: row.updated_at,
            written,
        });
    }
    Ok(pages)
}
