//! Finds a page's annotations by their keys, and each line's words.

use std::ops::Range;

use foldhash::HashMap;

use super::{AnnotationKey, Granularity, annotation::Item};

/// It holds places, so that an edit which moves nothing can hand it on to the next revision.
#[derive(Debug)]
pub struct Lookup {
    positions: HashMap<AnnotationKey, usize>,
    /// Of the lines whose words stand together, as nearly all do.
    runs: HashMap<AnnotationKey, Range<usize>>,
    scattered: HashMap<AnnotationKey, Vec<Item>>,
}

impl Lookup {
    pub fn of(items: &[Item]) -> Self {
        let mut lookup = Self {
            positions: items.iter().map(|item| item.key).zip(0..).collect(),
            runs: HashMap::default(),
            scattered: HashMap::default(),
        };
        let mut start = 0;
        for run in items.chunk_by(|a, b| line_of(a) == line_of(b)) {
            if let Some(line) = line_of(&run[0])
                && let Some(earlier) = lookup.runs.insert(line, start..start + run.len())
            {
                let words = lookup.scattered.entry(line);
                words
                    .or_insert_with(|| items[earlier].to_vec())
                    .extend_from_slice(run);
            }
            start += run.len();
        }
        lookup
    }

    /// Whether it is also the lookup of `others`.
    pub fn suits(&self, items: &[Item], others: &[Item]) -> bool {
        let stand_alike = |(a, b)| Item::ptr_eq(a, b) || (a.key, line_of(a)) == (b.key, line_of(b));
        self.scattered.is_empty()
            && items.len() == others.len()
            && items.iter().zip(others).all(stand_alike)
    }

    pub fn position(&self, key: AnnotationKey) -> Option<usize> {
        self.positions.get(&key).copied()
    }

    pub fn words<'a>(&'a self, items: &'a [Item], line: AnnotationKey) -> &'a [Item] {
        match (self.scattered.get(&line), self.runs.get(&line)) {
            (Some(words), _) => words,
            (None, Some(run)) => &items[run.clone()],
            (None, None) => &[],
        }
    }
}

fn line_of(item: &Item) -> Option<AnnotationKey> {
    item.parent.filter(|_| item.is(Granularity::Word))
}
