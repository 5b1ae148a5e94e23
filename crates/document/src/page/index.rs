//! The rows that a page has in the search index: one a line. A row holds no position, so an edit changes few.

use std::collections::HashMap;

use super::{AnnotationKey, Page};
use crate::geometry::{CanvasSpace, Rect};

const HYPHENS: [char; 5] = ['-', '\u{ad}', '\u{2010}', '¬', '⸗'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexLine {
    pub key: AnnotationKey,
    /// As it is shown, but without NUL, which Postgres refuses.
    pub text: String,
    /// A word that is broken over two lines stands whole in the first, and not in the second.
    pub search_text: String,
    pub bounds: Rect<CanvasSpace>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndexChanges {
    pub upserts: Vec<IndexLine>,
    pub removals: Vec<AnnotationKey>,
}

impl Page {
    /// What turns the rows of `old` into this page's.
    pub fn index_changes(&self, old: Option<&Self>) -> IndexChanges {
        let mut before: HashMap<_, _> = old.into_iter().flat_map(Self::index_lines).map(|row| (row.key, row)).collect();
        let mut upserts = self.index_lines();
        upserts.retain(|row| before.remove(&row.key).as_ref() != Some(row));
        IndexChanges { upserts, removals: before.into_keys().collect() }
    }

    fn index_lines(&self) -> Vec<IndexLine> {
        let mut rows: Vec<IndexLine> = Vec::new();
        for line in self.rows().filter(|line| !line.is_blank()) {
            let text = line.text().replace('\0', " ");
            let mut own = text.trim();
            if let Some(previous) = rows.last_mut()
                && let Some(stem) = previous.search_text.strip_suffix(HYPHENS)
                && stem.ends_with(char::is_alphabetic)
                && own.starts_with(char::is_lowercase)
            {
                let (ending, rest) = own.split_once(char::is_whitespace).unwrap_or((own, ""));
                (previous.search_text, own) = ([stem, ending].concat(), rest);
            }
            rows.push(IndexLine { key: line.key, search_text: own.to_owned(), text, bounds: line.bounds });
        }
        rows
    }
}
