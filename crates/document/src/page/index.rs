//! The rows that a page has in the search index: one a line. A row holds no position, so an edit changes few.

use std::collections::HashMap;

use super::{AnnotationKey, Item, Page};
use crate::{
    geometry::{CanvasSpace, Rect},
    search::Hints,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexLine {
    pub key: AnnotationKey,
    /// As it is shown, but without NUL, which Postgres refuses.
    pub text: String,
    pub hints: Hints,
    /// The line after it.
    pub next: Option<AnnotationKey>,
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
        let mut before: HashMap<_, _> = old
            .into_iter()
            .flat_map(Self::index_lines)
            .map(|row| (row.key, row))
            .collect();
        let mut upserts = self.index_lines();
        upserts.retain(|row| before.remove(&row.key).as_ref() != Some(row));
        IndexChanges {
            upserts,
            removals: before.into_keys().collect(),
        }
    }

    fn index_lines(&self) -> Vec<IndexLine> {
        let lines: Vec<_> = self.rows().filter(|line| !line.is_blank()).collect();
        let nexts = lines
            .iter()
            .skip(1)
            .map(|line| Some(line.key))
            .chain([None]);
        let hints = self.search_hints();
        let row = |(line, next): (&&Item, _)| IndexLine {
            key: line.key,
            text: line.text().replace('\0', " "),
            hints: hints(line),
            next,
            bounds: line.bounds,
        };
        lines.iter().zip(nexts).map(row).collect()
    }
}
