//! A new revision: the page, its step of history, its index rows and its cost, in one statement.

use std::sync::Arc;

use scribe_document::{
    page::{IndexChanges, IndexLine, Page, delta},
    search::Hints,
};
use scribe_domain::{ImageKey, Revision, Usage};
use scribe_rules::{NewRevision, Standing};
use serde_json::json;
use uuid::Uuid;

use super::codec;
use crate::{Result, Timestamp, Transaction};

/// Every so many revisions history keeps a whole page, which bounds the deltas that reading one applies.
const WHOLE_EVERY: i64 = 64;

/// A revision as it is stored.
#[derive(Clone, Default)]
pub(crate) struct StoredBytes {
    pub plain: Arc<Vec<u8>>,
    pub compressed_size: usize,
}

/// Everything that a revision needs the CPU for, done before any lock is taken.
pub(crate) struct EncodedRevision {
    pub bytes: StoredBytes,
    content: Vec<u8>,
    previous: Vec<u8>,
    previous_is_whole: bool,
    removals: Vec<Uuid>,
    rows: IndexRows,
    replaced_size: usize,
}

/// Lines as the columns that `unnest` takes.
pub(super) struct IndexRows {
    pub keys: Vec<Uuid>,
    pub texts: Vec<String>,
    pub hints: Vec<Option<String>>,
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
        let hints = |line: &IndexLine| {
            (line.hints != Hints::default()).then(|| json!(line.hints).to_string())
        };
        Self {
            hints: lines.iter().map(hints).collect(),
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

impl EncodedRevision {
    /// Blocks for as long as it takes to compress the page.
    pub fn new(new: &NewRevision, old: &Page, old_bytes: &StoredBytes) -> Result<Self> {
        let plain = new.page.to_stored();
        let previous_is_whole =
            new.number != Revision::FIRST && (new.number.0 - 1) % WHOLE_EVERY == 0;
        let previous = match new.number {
            Revision::FIRST => Vec::new(),
            _ if previous_is_whole => codec::compress(&old_bytes.plain)?,
            _ => codec::compress(&delta::between(&plain, &old_bytes.plain))?,
        };
        let (content, IndexChanges { upserts, removals }) =
            (codec::compress(&plain)?, new.page.index_changes(Some(old)));
        Ok(Self {
            bytes: StoredBytes {
                plain: plain.into(),
                compressed_size: content.len(),
            },
            content,
            previous,
            previous_is_whole,
            removals: removals.into_iter().map(|key| key.0).collect(),
            rows: upserts.into(),
            replaced_size: old_bytes.compressed_size,
        })
    }
}

/// Compares and swaps, and answers the time. `None` means that the page is no longer at `version`, and nothing was
/// written.
pub(crate) async fn commit(
    tx: &mut Transaction,
    image: ImageKey,
    version: i64,
    standing: &Standing,
    new: &NewRevision,
    next: &EncodedRevision,
) -> Result<Option<Timestamp>> {
    let (rows, author) = (&next.rows, new.author.as_ref());
    let row = sqlx::query!(
        r#"WITH page AS (
               UPDATE pages SET revision = $4, content = $5, updated_at = now(), indexed = false,
                                version = version + 1, state = $18, origin = $19, corrected = $20, worked_on = $21, ocr_sha256 = $22
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND version = $17
               RETURNING updated_at
           ), history AS (
               INSERT INTO page_revisions (workspace_id, item_id, image_id, revision, cause, user_id, author_name,
                                           previous, previous_is_whole, retyped)
               SELECT $1, $2, $3, $4, $6, $7, $8, $9, $10, CASE WHEN $6 = 'save' THEN ARRAY (
                   SELECT l.key FROM unnest($12::uuid[], $13::text[]) AS l (key, text)
                   WHERE l.text <> coalesce((SELECT text FROM page_lines WHERE image_id = $3 AND key = l.key), '')) END
               FROM page
           ), removed AS (
               DELETE FROM page_lines USING page
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND key = ANY($11)
           ), indexed AS (
               INSERT INTO page_lines (workspace_id, item_id, image_id, key, text, next, hints, bounds)
               SELECT $1, $2, $3, l.key, l.text, l.next, l.hints, ($15::bigint[])[4 * n - 3 : 4 * n]
               FROM page, unnest($12::uuid[], $13::text[], $14::uuid[], $23::text[]) WITH ORDINALITY AS l (key, text, next, hints, n)
               ON CONFLICT (image_id, key) DO UPDATE
               SET text = excluded.text, next = excluded.next, hints = excluded.hints, bounds = excluded.bounds
           ), scored AS (
               UPDATE current_ocr_runs SET correction_distance = $16 FROM page
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND $16::integer IS NOT NULL
           )
           SELECT updated_at,
                  (SELECT coalesce(sum(octet_length(text)), 0) FROM page_lines
                   WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND key = ANY($11 || $12)) AS "unindexed!"
           FROM page"#,
        image.workspace.0,
        image.item.0,
        image.image.0,
        new.number.0,
        next.content,
        new.cause.as_str(),
        author.map(|author| author.user_id.0),
        author.map(|author| author.name.as_str()),
        next.previous,
        next.previous_is_whole,
        &next.removals,
        &rows.keys,
        &rows.texts,
        &rows.nexts as _,
        &rows.bounds,
        new.correction.map(|it| it.distance as i32),
        version,
        standing.state.as_str(),
        standing.origin.as_str(),
        standing.corrected,
        standing.worked_on,
        standing.ocr_sha256,
        &rows.hints as _
    );
    let Some(row) = row.fetch_optional(&mut **tx).await? else {
        return Ok(None);
    };
    let written = (next.content.len() + next.previous.len()) as i64 + rows.bytes();
    tx.charge(Usage::database_bytes(
        written - next.replaced_size as i64 - row.unindexed,
    ));
    Ok(Some(row.updated_at))
}
