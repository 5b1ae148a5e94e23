//! A new revision: the page, its step of history, its index rows and its cost, in one statement.

use std::sync::Arc;

use scribe_document::page::{IndexChanges, IndexLine, Page, delta};
use scribe_domain::{Author, ImageKey, Revision, RevisionCause, Usage};

use uuid::Uuid;

use super::{Current, codec, off_thread};
use crate::{Error, Result, Timestamp, Transaction, images::Image};

/// Every so many revisions history keeps a whole page, which bounds the deltas that reading one applies.
const WHOLE_EVERY: i64 = 64;

/// Everything that a revision needs the CPU for, done before any lock is taken.
pub struct NextRevision {
    image: ImageKey,
    revision: Revision,
    content: Vec<u8>,
    previous: Vec<u8>,
    previous_is_whole: bool,
    index: IndexChanges,
    replaced_bytes: usize,
    stored: Arc<Vec<u8>>,
    /// The distance from the current baseline, when a person made this revision.
    pub correction_distance: Option<i32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub revision: Revision,
    pub updated_at: Timestamp,
}

/// Lines as the columns that `unnest` takes.
pub(super) struct IndexRows {
    pub keys: Vec<Uuid>,
    pub texts: Vec<String>,
    pub nexts: Vec<Option<Uuid>>,
    /// Four for each line.
    pub bounds: Vec<i64>,
}

impl From<Vec<IndexLine>> for IndexRows {
    fn from(lines: Vec<IndexLine>) -> Self {
        let bounds = lines.iter().flat_map(|line| {
            [
                line.bounds.x,
                line.bounds.y,
                line.bounds.width,
                line.bounds.height,
            ]
        });
        Self {
            keys: lines.iter().map(|line| line.key.0).collect(),
            nexts: lines
                .iter()
                .map(|line| line.next.map(|next| next.0))
                .collect(),
            bounds: bounds.map(i64::from).collect(),
            texts: lines.into_iter().map(|line| line.text).collect(),
        }
    }
}

impl IndexRows {
    pub fn bytes(&self) -> i64 {
        self.texts.iter().map(|text| text.len() as i64).sum()
    }
}

impl Current {
    /// Blocks for as long as it takes to compress the page.
    pub fn prepare(&self, page: &Page) -> Result<NextRevision> {
        let stored = page.to_stored();
        let step =
            (self.revision.0 % WHOLE_EVERY != 0).then(|| delta::between(&stored, &self.stored));
        Ok(NextRevision {
            image: self.image,
            revision: self.revision.next(),
            content: codec::compress(&stored)?,
            previous: codec::compress(step.as_ref().unwrap_or(&self.stored))?,
            previous_is_whole: step.is_none(),
            index: page.index_changes(Some(&self.page)),
            replaced_bytes: self.compressed_bytes,
            stored: stored.into(),
            correction_distance: None,
        })
    }
}

impl NextRevision {
    /// What reading the page would give once this is committed, `page` being the one that it was prepared from.
    pub fn as_current(&self, page: Page) -> Current {
        let (image, revision, stored) = (self.image, self.revision, self.stored.clone());
        Current {
            page,
            revision,
            updated_at: chrono::Utc::now(),
            image,
            stored,
            compressed_bytes: self.content.len(),
        }
    }
}

/// Gives a new image its first revision.
pub async fn create(
    tx: &mut Transaction,
    image: &Image,
    page: &Page,
    author: &Author,
) -> Result<Written> {
    let (image, page) = (image.key, page.clone());
    let (content, index) =
        off_thread(move || (codec::compress(&page.to_stored()), page.index_changes(None))).await;
    sqlx::query!(
        "INSERT INTO pages (workspace_id, item_id, image_id, revision, content) VALUES ($1, $2, $3, 0, '')",
        image.workspace.0,
        image.item.0,
        image.image.0
    )
    .execute(&mut **tx)
    .await?;
    let first = NextRevision {
        image,
        revision: Revision::FIRST,
        content: content?,
        previous: Vec::new(),
        previous_is_whole: false,
        index,
        replaced_bytes: 0,
        stored: Arc::default(),
        correction_distance: None,
    };
    commit(tx, first, RevisionCause::Ingest, Some(author))
        .await?
        .ok_or(Error::Corrupt("page"))
}

/// Compares and swaps. `None` means that another revision came first, or the page is gone; nothing was written.
pub async fn commit(
    tx: &mut Transaction,
    next: NextRevision,
    cause: RevisionCause,
    author: Option<&Author>,
) -> Result<Option<Written>> {
    let IndexChanges { upserts, removals } = next.index;
    let removals: Vec<_> = removals.into_iter().map(|key| key.0).collect();
    let rows = IndexRows::from(upserts);
    let row = sqlx::query!(
        r#"WITH page AS (
               UPDATE pages SET revision = $4, content = $5, updated_at = now(), indexed = false,
                                corrected = $6 IN ('save', 'restore') OR corrected AND $6 <> 'reprocess',
                                state = CASE
                                    WHEN $6 = 'blank' THEN 'blank'
                                    WHEN $6 = 'reprocess' OR $6 = 'ingest' AND $12::uuid[] <> '{}' THEN 'machine_draft'
                                    WHEN $6 = 'job' AND state IN ('untranscribed', 'blank') THEN 'machine_draft'
                                    WHEN $6 IN ('save', 'restore') AND state <> 'needs_review' THEN 'in_progress'
                                    WHEN state = 'approved' THEN 'needs_review'
                                    ELSE state END
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND revision = $4::bigint - 1
               RETURNING updated_at
           ), history AS (
               INSERT INTO page_revisions (workspace_id, item_id, image_id, revision, cause, user_id, author_name,
                                           previous, previous_is_whole)
               SELECT $1, $2, $3, $4, $6, $7, $8, $9, $10 FROM page
           ), removed AS (
               DELETE FROM page_lines USING page
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND key = ANY($11)
           ), indexed AS (
               INSERT INTO page_lines (workspace_id, item_id, image_id, key, text, next, bounds)
               SELECT $1, $2, $3, l.key, l.text, l.next, ($15::bigint[])[4 * n - 3 : 4 * n]
               FROM page, unnest($12::uuid[], $13::text[], $14::uuid[]) WITH ORDINALITY AS l (key, text, next, n)
               ON CONFLICT (image_id, key) DO UPDATE
               SET text = excluded.text, next = excluded.next, bounds = excluded.bounds
           ), scored AS (
               UPDATE current_ocr_runs SET correction_distance = $16 FROM page
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND $16::integer IS NOT NULL
           )
           SELECT updated_at,
                  (SELECT coalesce(sum(octet_length(text)), 0) FROM page_lines
                   WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND key = ANY($11 || $12)) AS "unindexed!"
           FROM page"#,
        next.image.workspace.0,
        next.image.item.0,
        next.image.image.0,
        next.revision.0,
        next.content,
        cause.as_str(),
        author.map(|author| author.user_id.0),
        author.map(|author| author.name.as_str()),
        next.previous,
        next.previous_is_whole,
        &removals,
        &rows.keys,
        &rows.texts,
        &rows.nexts as _,
        &rows.bounds,
        next.correction_distance
    );
    let Some(row) = row.fetch_optional(&mut **tx).await? else {
        return Ok(None);
    };
    tx.charge(Usage::database_bytes(
        (next.content.len() + next.previous.len()) as i64 + rows.bytes()
            - next.replaced_bytes as i64
            - row.unindexed,
    ));
    Ok(Some(Written {
        revision: next.revision,
        updated_at: row.updated_at,
    }))
}
