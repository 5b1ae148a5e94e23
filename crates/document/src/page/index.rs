//! The rows that a page has in the search index: one a line. A row holds no position, so an edit changes few.

use foldhash::HashMap;

use super::{AnnotationKey, Item, Page};
use crate::{
    geometry::{CanvasSpace, Rect},
    search::Hints,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexLine {
    pub key: AnnotationKey,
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
    /// Those of the upserts whose text is new.
    pub retyped: Vec<AnnotationKey>,
}

impl Page {
    /// What turns the rows of `old` into this page's.
    pub fn index_changes(&self, old: &Self) -> IndexChanges {
        let (hints, old_hints) = (self.search_hints(), old.search_hints());
        let regions_are_alike = self.asides() == old.asides();
        let mut before: HashMap<_, _> = old.linked_lines().map(|it| (it.0.key, it)).collect();
        let mut changes = IndexChanges::default();
        for (line, next) in self.linked_lines() {
            let was = before.remove(&line.key);
            if regions_are_alike
                && was.is_some_and(|(was, then)| then == next && was.is_identical(line))
            {
                continue;
            }
            let row = IndexLine::of(line, next, hints(line));
            let was = was.map(|(was, next)| IndexLine::of(was, next, old_hints(was)));
            if was.as_ref().is_none_or(|was| was.text != row.text) {
                changes.retyped.push(line.key);
            }
            changes
                .upserts
                .extend((was.as_ref() != Some(&row)).then_some(row));
        }
        changes.removals = before.into_keys().collect();
        changes
    }

    /// Each with the key of the next.
    fn linked_lines(&self) -> impl Iterator<Item = (&Item, Option<AnnotationKey>)> {
        let mut lines = self.rows().filter(|line| !line.is_blank()).peekable();
        std::iter::from_fn(move || Some((lines.next()?, lines.peek().map(|next| next.key))))
    }
}

impl IndexLine {
    fn of(line: &Item, next: Option<AnnotationKey>, hints: Hints) -> Self {
        Self {
            key: line.key,
            text: line.text().to_owned(),
            hints,
            next,
            bounds: line.bounds,
        }
    }
}
