//! New revisions: each page's standing, its content and its index rows, in one statement. For saves, that is the whole
//! transaction.

use std::sync::Arc;

use scribe_document::{
    page::{AnnotationKey, IndexLine},
    search::Hints,
};
use scribe_domain::{Event, ImageKey, Resource, RevisionCause};
use scribe_rules::{NewRevision, Standing};
use serde_json::{Value, json};
use sqlx::{PgExecutor, types::Json};

use super::codec::Written;
use crate::{Error, Result, Timestamp, ledger::sent_by_default};

/// Everything that a revision needs the CPU for, done before any lock is taken.
pub(crate) struct EncodedRevision {
    pub written: Written,
    pub entry: Arc<Entry>,
}

/// A revision as the SQL function `write_revisions` takes it.
pub(crate) struct Entry {
    pub image: ImageKey,
    json: String,
    content: Vec<u8>,
}

/// Rows of `page_lines`.
pub(super) struct IndexRows {
    pub json: Value,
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
            json: lines.into_iter().map(row).collect(),
            bytes,
        }
    }
}

impl EncodedRevision {
    /// `old` is the page at `version`.
    pub fn new(
        (image, version): (ImageKey, i64),
        old: &Written,
        standing: &Standing,
        new: &NewRevision,
    ) -> Result<Self> {
        let (written, content) = old.then(new.page.clone())?;
        let (changes, author) = (new.page.index_changes(&old.page), new.author.as_ref());
        let ids = |keys: &[AnnotationKey]| Vec::from_iter(keys.iter().map(|key| key.0));
        let mut json = json!({
            "workspace": image.workspace.0, "item": image.item.0, "image": image.image.0, "version": version,
            "state": standing.state.as_str(), "origin": standing.origin.as_str(), "corrected": standing.corrected,
            "worked_on": standing.worked_on, "ocr_sha256": standing.ocr_sha256,
            "revision": new.number.0, "whole_at": new.number.0 - written.deltas as i64, "cause": new.cause.as_str(),
            "user_id": author.map(|it| it.user_id.0), "author_name": author.map(|it| &it.name),
            "retyped": (new.cause == RevisionCause::Save).then(|| ids(&changes.retyped)),
            "removals": ids(&changes.removals), "correction_distance": new.correction_distance,
        });
        json["lines"] = IndexRows::from(changes.upserts).json;
        let entry = Arc::new(Entry {
            image,
            json: json.to_string(),
            content,
        });
        Ok(Self { written, entry })
    }
}

/// What a transaction for each revision would post to the ledger when it commits.
pub(super) struct Postings<'a> {
    pub events: Vec<&'a [Event]>,
    pub most_bytes: i64,
}

pub(crate) struct Committed {
    pub updated_at: Timestamp,
    /// What the workspace is to be charged, unless that was posted.
    pub bytes: i64,
    pub deliveries: bool,
}

/// Compares and swaps. `None` means that the page is no longer at its version, and nothing was written.
pub(crate) async fn one(db: impl PgExecutor<'_>, entry: &Entry) -> Result<Option<Committed>> {
    Ok(all(db, &[entry], None).await?.pop().flatten())
}

/// The same for each. All are written before the first ledger is locked.
pub(super) async fn all(
    db: impl PgExecutor<'_>,
    entries: &[&Entry],
    postings: Option<Postings<'_>>,
) -> Result<Vec<Option<Committed>>> {
    let (json, contents): (Vec<_>, Vec<_>) = (entries.iter())
        .map(|entry| (&entry.json[..], &entry.content[..]))
        .unzip();
    let events = postings.as_ref().map(|it| &it.events);
    let written = sqlx::query!(
        r#"SELECT place AS "place!", written_at AS "written_at!", bytes AS "bytes!",
                  CASE WHEN $3::jsonb IS NULL THEN false
                       ELSE (post_to_ledger(workspace, 0, bytes, 0, 0, 0, $3 -> (place - 1), $4, $5)).deliveries END AS "deliveries!"
           FROM write_revisions($1::text::json, $2)"#,
        format!("[{}]", json.join(",")),
        &contents as _,
        events.map(Json) as _,
        events.map(|it| sent_by_default(it.iter().copied().flatten())) as _,
        postings.as_ref().map(|it| it.most_bytes)
    );
    // Only all of the answer shows that a statement outside a transaction has committed.
    let written = match written.fetch_all(db).await {
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some("SQ001") => {
            return Err(Error::Quota {
                scope: "workspace",
                resource: Resource::DatabaseBytes,
            });
        }
        rows => rows?,
    };
    let mut outcomes = Vec::from_iter(entries.iter().map(|_| None));
    for row in written {
        outcomes[row.place as usize - 1] = Some(Committed {
            updated_at: row.written_at,
            bytes: row.bytes,
            deliveries: row.deliveries,
        });
    }
    Ok(outcomes)
}
