//! What makes one page of another, as clients send it and get it.

use std::cell::LazyCell;

use foldhash::HashMap;

use super::{Page, annotation::Item, expand};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    pub removed_ids: Vec<String>,
    /// Those that are new, changed or moved.
    pub annotations: Vec<Change>,
    /// The page without annotations, if its own properties change.
    pub page_json: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub json: String,
    /// Empty for the start of the page. With `None` it takes the place of the annotation with its id, or else goes last.
    pub after_id: Option<String>,
}

impl Page {
    /// In this page's order.
    pub fn changes_since(&self, old: &Self) -> Changes {
        let places: Vec<_> = places(&self.items, &old.items).collect();
        let id = |item: &Item| self.canvas.annotation_id(item.key);
        let mut is_removed = vec![true; old.items.len()];
        places
            .iter()
            .flatten()
            .for_each(|&at| is_removed[at] = false);
        let removed = old.items.iter().zip(is_removed).filter(|(_, it)| *it);

        let items = self.items.iter().zip(unmoved(&places)).enumerate();
        let changed = items.filter(|(_, (item, place))| {
            !place.is_some_and(|at| item.is_identical(&old.items[at]))
        });
        let change = |(at, (item, place)): (usize, (&Item, Option<usize>))| Change {
            json: self.canvas.expand_annotation(&item.json),
            after_id: (place.is_none())
                .then(|| self.items[..at].last().map(id).unwrap_or_default()),
        };
        Changes {
            removed_ids: removed.map(|(item, _)| id(item)).collect(),
            annotations: changed.map(change).collect(),
            page_json: (self.envelope != old.envelope).then(|| {
                let (mut json, base) = (String::new(), self.canvas.site().base());
                expand(&self.envelope.head, base, &mut json);
                expand(&self.envelope.tail, base, &mut json);
                json
            }),
        }
    }
}

/// Where each of `items` stands among `known`, by its key. Most follow the one before, which needs no search.
pub fn places<'a>(items: &'a [Item], known: &'a [Item]) -> impl Iterator<Item = Option<usize>> {
    let by_key = LazyCell::new(|| {
        known
            .iter()
            .map(|item| item.key)
            .zip(0..)
            .collect::<HashMap<_, _>>()
    });
    let mut expected = 0;
    items.iter().map(move |item| {
        let place = match known.get(expected) {
            Some(next) if Item::ptr_eq(next, item) || next.key == item.key => expected,
            _ => *by_key.get(&item.key)?,
        };
        expected = place + 1;
        Some(place)
    })
}

/// Keeps as many of the places as rise. The others are of annotations that have moved.
fn unmoved(places: &[Option<usize>]) -> Vec<Option<usize>> {
    if places.iter().flatten().is_sorted() {
        return places.to_vec();
    }
    // For each length, the rising run that ends lowest, by its last member; and for each member, the one before it.
    let (mut ends, mut before) = (Vec::<usize>::new(), vec![None; places.len()]);
    for at in (0..places.len()).filter(|&at| places[at].is_some()) {
        let length = ends.partition_point(|&end| places[end] < places[at]);
        before[at] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let mut kept = vec![None; places.len()];
    for at in std::iter::successors(ends.last().copied(), |&at| before[at]) {
        kept[at] = places[at];
    }
    kept
}
