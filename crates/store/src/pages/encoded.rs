//! A new revision as the database takes it.

use std::sync::Arc;

use scribe_document::{
    page::{AnnotationKey, IndexLine},
    search::Hints,
};
use scribe_domain::{ImageKey, RevisionCause};
use scribe_rules::{NewRevision, Standing};
use serde_json::{Value, json};

use super::codec::Written;
use crate::{Result, revisions::Entry};

/// Everything that a revision needs the CPU for, done before any lock is taken.
pub(crate) struct EncodedRevision {
    pub written: Written,
    pub entry: Arc<Entry>,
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
