//! Finds the boxes that overlap a box, without comparing every pair.

use crate::geometry::{Rect, Space};

const FAN_OUT: usize = 16;
/// No real page stacks this many boxes in one place. A page that does must not cost quadratic time.
const MOST_HITS: usize = 64;

/// A packed R-tree.
pub(crate) struct Nearby<S> {
    /// The caller's index of each leaf.
    order: Vec<usize>,
    /// The leaves, then the box around each group of the level before.
    levels: Vec<Vec<Rect<S>>>,
}

impl<S: Space> Nearby<S> {
    pub fn new(boxes: impl IntoIterator<Item = Rect<S>>) -> Self {
        let mut boxes: Vec<_> = boxes.into_iter().enumerate().collect();
        boxes.sort_by_key(|(_, rect)| rect.y);
        let band = (boxes.len() / FAN_OUT).isqrt().max(1) * FAN_OUT;
        boxes
            .chunks_mut(band)
            .for_each(|band| band.sort_by_key(|(_, rect)| rect.x));
        let (order, leaves): (Vec<_>, Vec<_>) = boxes.into_iter().unzip();
        let above = |level: &Vec<Rect<S>>| {
            let groups = level
                .chunks(FAN_OUT)
                .filter_map(|group| group.iter().copied().reduce(Rect::union));
            (level.len() > 1).then(|| groups.collect())
        };
        Self {
            order,
            levels: std::iter::successors(Some(leaves), above).collect(),
        }
    }

    /// The index and box of those that overlap `query`, in no particular order.
    pub fn overlapping(&self, query: Rect<S>) -> impl Iterator<Item = (usize, Rect<S>)> {
        let mut pending = vec![(self.levels.len() - 1, 0)];
        let next = move || {
            while let Some((level, at)) = pending.pop() {
                match self.levels[level]
                    .get(at)
                    .filter(|rect| rect.overlap(query) > 0)
                {
                    Some(&rect) if level == 0 => return Some((self.order[at], rect)),
                    Some(_) => pending.extend(
                        (0..FAN_OUT)
                            .rev()
                            .map(|child| (level - 1, at * FAN_OUT + child)),
                    ),
                    None => {}
                }
            }
            None
        };
        std::iter::from_fn(next).take(MOST_HITS)
    }
}
