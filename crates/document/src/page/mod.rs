//! The canonical AnnotationPage. docs/programmer/pages.md gives its shape and its rules.
//!
//! A page holds each annotation as the JSON that it came in, and parses one only to read or change it. That is why
//! nothing unknown is lost, and why a save costs little more than the lines that changed.

mod align;
mod annotation;
mod baseline;
mod carrying;
mod changes;
mod compare;
mod convert;
mod delta;
mod draft;
mod error;
mod flow;
mod hints;
mod ids;
mod import;
mod index;
mod intake;
mod join;
mod json;
mod lookup;
mod marked;
mod measured;
mod merge;
mod notes;
mod outline;
mod placed;
mod reconcile;
mod reframe;
mod replace;
mod rewrite;
mod split;
mod stored;
mod tables;
mod target;
#[cfg(test)]
pub(crate) mod tests;
mod turn;
mod unreplace;

use std::sync::{Arc, OnceLock};

use annotation::Item;
pub use annotation::{Granularity, Writer};
pub use changes::{Change, Changes};
pub use convert::{PageLine, read_layout};
pub use error::PageError;
pub use ids::{AnnotationKey, CONTEXT_DOCUMENT, Canvas, Site};
pub use index::{IndexChanges, IndexLine};
use json::BASE_MARK;
use lookup::Lookup;
pub use merge::{Overwrite, Reading};
pub use placed::{PlacedLine, PlacedWord};
pub use replace::{Matches, Stretches, Substitution};
use scribe_domain::limits::PAGE_BYTES;

use crate::geometry::{CanvasSpace, Rect};

/// Immutable and cheap to clone. An edit gives a new page that shares what it did not change.
#[derive(Clone, Debug)]
pub struct Page {
    canvas: Canvas,
    envelope: Arc<Envelope>,
    items: Arc<[Item]>,
    /// Where people deleted lines, the latest last, so that a running job does not bring them back. Never published.
    deleted: Arc<[Rect<CanvasSpace>]>,
    /// See [`measured`]. Never published.
    measured: Arc<[Item]>,
    lookup: Arc<OnceLock<Lookup>>,
}

/// The page's own JSON before and after its annotations, in stored form.
#[derive(Debug, PartialEq)]
struct Envelope {
    head: String,
    tail: String,
}

impl Page {
    pub fn empty(canvas: &Canvas) -> Self {
        let envelope = Arc::new(Envelope::of(canvas, json::Json::Object(Vec::new())));
        Self {
            canvas: canvas.clone(),
            envelope,
            items: [].into(),
            deleted: [].into(),
            measured: [].into(),
            lookup: Arc::default(),
        }
    }

    pub fn canvas(&self) -> &Canvas {
        &self.canvas
    }

    pub fn annotation_count(&self) -> usize {
        self.items.len()
    }

    pub fn has_lines(&self) -> bool {
        self.all(Granularity::Line).next().is_some()
    }

    /// The AnnotationPage, with its ids under the public address.
    pub fn to_json(&self) -> String {
        let base = self.canvas.site().base();
        let mut out = String::with_capacity(
            self.pieces()
                .map(|piece| piece.len() + 2 * base.len() + 1)
                .sum(),
        );
        expand(&self.envelope.head, base, &mut out);
        for (n, item) in self.items.iter().enumerate() {
            out.extend((n > 0).then_some(','));
            expand(&item.json, base, &mut out);
        }
        expand(&self.envelope.tail, base, &mut out);
        out
    }

    pub fn annotation_json(&self, key: AnnotationKey) -> Option<String> {
        self.get(key)
            .map(|item| self.canvas.expand_annotation(&item.json))
    }

    /// The page with only the annotations of one granularity.
    pub fn only(&self, granularity: Granularity) -> Self {
        self.with_items(self.all(granularity).cloned())
    }

    fn with_items(&self, items: impl IntoIterator<Item = Item>) -> Self {
        let items: Arc<[Item]> = items.into_iter().collect();
        let lookup = match self.lookup.get() {
            Some(lookup) if lookup.suits(&self.items, &items) => self.lookup.clone(),
            _ => Arc::default(),
        };
        Self {
            items,
            lookup,
            ..self.clone()
        }
    }

    fn all(&self, granularity: Granularity) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.is(granularity))
    }

    fn position(&self, key: AnnotationKey) -> Option<usize> {
        self.lookup().position(key)
    }

    fn get(&self, key: AnnotationKey) -> Option<&Item> {
        self.position(key).map(|at| &self.items[at])
    }

    fn line(&self, key: AnnotationKey) -> Option<&Item> {
        self.get(key).filter(|item| item.is(Granularity::Line))
    }

    fn words(&self, line: AnnotationKey) -> &[Item] {
        self.lookup().words(&self.items, line)
    }

    fn lookup(&self) -> &Lookup {
        self.lookup.get_or_init(|| Lookup::of(&self.items))
    }

    fn pieces(&self) -> impl Iterator<Item = &str> {
        [self.envelope.head.as_str(), &self.envelope.tail]
            .into_iter()
            .chain(self.items.iter().map(|item| &*item.json))
    }

    /// How many annotations an edit may leave. A page from before the limit was lowered can still be corrected.
    fn room(&self) -> usize {
        self.canvas.site().max_annotations.max(self.items.len())
    }

    fn check(&self, room: usize) -> Result<(), PageError> {
        if self.items.len() > room {
            return Err(PageError::TooManyAnnotations { limit: room });
        }
        let growth = self.canvas.site().base().len() - 1;
        let envelope = [&self.envelope.head, &self.envelope.tail]
            .map(|piece| piece.len() + piece.matches(BASE_MARK).count() * growth);
        let items = self.items.iter();
        let items = items.map(|item| item.json.len() + item.digest().own_ids as usize * growth);
        let bytes: usize = items.chain(envelope).sum();
        if bytes + self.items.len().saturating_sub(1) > PAGE_BYTES {
            Err(PageError::TooLarge)
        } else {
            self.check_cells()
        }
    }
}

fn expand(stored: &str, base: &str, out: &mut String) {
    for (n, piece) in stored.split(BASE_MARK).enumerate() {
        out.push_str(if n == 0 { "" } else { base });
        out.push_str(piece);
    }
}
