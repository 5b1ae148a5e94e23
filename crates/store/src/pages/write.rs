//! A new revision: the page's standing, its content and its index rows, in one statement. For a save, that is the whole
//! transaction.

use scribe_document::{page::IndexLine, search::Hints};
use scribe_domain::{Event, ImageKey, Resource, RevisionCause};
use scribe_rules::{NewRevision, Standing};
use serde_json::{Value, json};
use sqlx::{PgExecutor, types::Json};
use uuid::Uuid;

use super::codec::Written;
use crate::{Error, Result, Timestamp, ledger::sent_by_default};

/// Everything that a revision needs the CPU for, done before any lock is taken.
pub(crate) struct EncodedRevision {
    pub written: Written,
    content: Vec<u8>,
    rows: IndexRows,
    removals: Vec<Uuid>,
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
            retyped: changes.retyped.iter().map(|key| key.0).collect(),
            rows: changes.upserts.into(),
        })
    }
}

/// What a transaction would post to the ledger when it commits.
pub(crate) struct Posting {
    pub events: Vec<Event>,
    pub most_bytes: i64,
}

pub(crate) struct Committed {
    pub updated_at: Timestamp,
    /// What the workspace is to be charged, unless that was posted.
    pub bytes: i64,
    pub deliveries: bool,
}

/// Compares and swaps. `None` means that the page is no longer at `version`, and nothing was written.
pub(crate) async fn commit(
    db: impl PgExecutor<'_>,
    (image, version): (ImageKey, i64),
    standing: &Standing,
    new: &NewRevision,
    next: &EncodedRevision,
    posting: Option<&Posting>,
) -> Result<Option<Committed>> {
    let author = new.author.as_ref();
    // The cost is taken from what was written, which puts the ledger's lock after the writing.
    let written = sqlx::query_as!(
        Committed,
        r#"WITH page AS (
               UPDATE pages SET revision = $5, updated_at = now(), indexed = false, version = version + 1,
                                state = $6, origin = $7, corrected = $8, worked_on = $9, ocr_sha256 = $10
               WHERE (workspace_id, item_id, image_id, version) = ($1, $2, $3, $4)
               RETURNING updated_at
           ), history AS (
               INSERT INTO page_revisions (workspace_id, item_id, image_id, revision, whole_at, content, cause, user_id, author_name, retyped)
               SELECT $1, $2, $3, $5, $11, $12, $13, $14, $15, $16 FROM page
               RETURNING octet_length(content) AS bytes
           ), removed AS (
               DELETE FROM page_lines USING page WHERE (workspace_id, image_id) = ($1, $3) AND key = ANY ($17)
               RETURNING -octet_length(text)
           ), indexed AS (
               INSERT INTO page_lines SELECT $1, $3, l.* FROM page, json_to_recordset($18::text::json)
                   AS l (key uuid, next uuid, x integer, y integer, width integer, height integer, text text, hints text)
               ON CONFLICT (image_id, key) DO UPDATE SET (next, x, y, width, height, text, hints) =
                   (excluded.next, excluded.x, excluded.y, excluded.width, excluded.height, excluded.text, excluded.hints)
               RETURNING octet_length(text) - coalesce(
                   (SELECT octet_length(text) FROM page_lines was WHERE (was.image_id, was.key) = ($3, page_lines.key)), 0)
           ), scored AS (
               UPDATE current_ocr_runs SET correction_distance = $19 FROM page
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND correction_distance IS DISTINCT FROM $19 AND $19 IS NOT NULL
               RETURNING 0
           )
           SELECT updated_at, bytes AS "bytes!",
                  CASE WHEN $20::jsonb IS NULL THEN false
                       ELSE (post_to_ledger($1, 0, bytes, 0, 0, 0, $20, $21, $22)).deliveries END AS "deliveries!"
           FROM page, (SELECT sum(bytes) AS bytes FROM (TABLE history UNION ALL TABLE removed UNION ALL TABLE indexed UNION ALL TABLE scored) rows) cost"#,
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
        next.rows.json,
        new.correction_distance.map(|it| it as i32),
        posting.map(|it| Json(&it.events)) as _,
        posting.map(|it| sent_by_default(&it.events)) as _,
        posting.map(|it| it.most_bytes)
    );
    // Only all of the answer shows that a statement outside a transaction has committed.
    match written.fetch_all(db).await {
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some("SQ001") => {
            Err(Error::Quota {
                scope: "workspace",
                resource: Resource::DatabaseBytes,
            })
        }
        rows => Ok(rows?.pop()),
    }
}
