//! A new revision: the page's standing, its content, its index rows and its cost, in one statement.

use scribe_document::{page::IndexLine, search::Hints};
use scribe_domain::{ImageKey, RevisionCause, Usage};
use scribe_rules::{NewRevision, Standing};
use serde_json::{Value, json};
use uuid::Uuid;

use super::codec::Written;
use crate::{Result, Timestamp, Transaction};

/// Everything that a revision needs the CPU for, done before any lock is taken.
pub(crate) struct EncodedRevision {
    pub written: Written,
    content: Vec<u8>,
    rows: IndexRows,
    removals: Vec<Uuid>,
    upserts: Vec<Uuid>,
    retyped: Vec<Uuid>,
}

/// Rows of `page_lines`.
pub(super) struct IndexRows {
    pub json: String,
    /// What they are charged.
    pub bytes: i64,
}

impl From<Vec<IndexLine>> for IndexRows {
    fn from(lines: Vec<IndexLine>) -> Self {
        let bytes = lines.iter().map(|line| line.text.len() as i64).sum();
        let row = |IndexLine {
                       key,
                       text,
                       hints,
                       next,
                       bounds,
                   }| {
            json!({
                "key": key, "next": next, "x": bounds.x, "y": bounds.y, "width": bounds.width, "height": bounds.height,
                "text": text, "hints": (hints != Hints::default()).then(|| json!(hints).to_string()),
            })
        };
        Self {
            json: Value::from_iter(lines.into_iter().map(row)).to_string(),
            bytes,
        }
    }
}

impl EncodedRevision {
    pub fn new(new: &NewRevision, old: &Written) -> Result<Self> {
        let (written, content) = old.then(new.page.clone())?;
        let changes = new.page.index_changes(&old.page);
        Ok(Self {
            written,
            content,
            removals: changes.removals.iter().map(|key| key.0).collect(),
            upserts: changes.upserts.iter().map(|line| line.key.0).collect(),
            retyped: changes.retyped.iter().map(|key| key.0).collect(),
            rows: changes.upserts.into(),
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
    let author = new.author.as_ref();
    let row = sqlx::query!(
        r#"WITH page AS (
               UPDATE pages SET revision = $5, updated_at = now(), indexed = false, version = version + 1,
                                state = $6, origin = $7, corrected = $8, worked_on = $9, ocr_sha256 = $10
               WHERE (workspace_id, item_id, image_id, version) = ($1, $2, $3, $4)
               RETURNING updated_at
           ), history AS (
               INSERT INTO page_revisions (workspace_id, item_id, image_id, revision, whole_at, content, cause, user_id, author_name, retyped)
               SELECT $1, $2, $3, $5, $11, $12, $13, $14, $15, $16 FROM page
           ), removed AS (
               DELETE FROM page_lines USING page WHERE (workspace_id, image_id) = ($1, $3) AND key = ANY ($17)
           ), indexed AS (
               INSERT INTO page_lines SELECT $1, $3, l.* FROM page, json_to_recordset($19::text::json)
                   AS l (key uuid, next uuid, x integer, y integer, width integer, height integer, text text, hints text)
               ON CONFLICT (image_id, key) DO UPDATE SET (next, x, y, width, height, text, hints) =
                   (excluded.next, excluded.x, excluded.y, excluded.width, excluded.height, excluded.text, excluded.hints)
           ), scored AS (
               UPDATE current_ocr_runs SET correction_distance = $20 FROM page
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND $20::integer IS NOT NULL
           )
           SELECT updated_at,
                  (SELECT coalesce(sum(octet_length(text)), 0) FROM page_lines
                   WHERE (workspace_id, image_id) = ($1, $3) AND key = ANY ($17 || $18::uuid[])) AS "unindexed!"
           FROM page"#,
        image.workspace.0,
        image.item.0,
        image.image.0,
        version,
        new.number.0,
        standing.state.as_str(),
        standing.origin.as_str(),
        standing.corrected,
        standing.worked_on,
        standing.ocr_sha256,
        new.number.0 - next.written.deltas as i64,
        next.content,
        new.cause.as_str(),
        author.map(|author| author.user_id.0),
        author.map(|author| author.name.as_str()),
        (new.cause == RevisionCause::Save).then_some(&next.retyped[..]),
        &next.removals,
        &next.upserts,
        next.rows.json,
        new.correction_distance.map(|it| it as i32)
    );
    let Some(row) = row.fetch_optional(&mut **tx).await? else {
        return Ok(None);
    };
    tx.charge(Usage::database_bytes(
        next.content.len() as i64 + next.rows.bytes - row.unindexed,
    ));
    Ok(Some(row.updated_at))
}
