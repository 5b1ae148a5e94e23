//! Which of an item's writes may run now.

use std::collections::{HashSet, VecDeque};

use scribe_domain::ImageId;

/// What a write must have to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    Page(ImageId),
    WholeItem,
}

pub(super) struct Queue<W> {
    running: HashSet<Extent>,
    waiting: VecDeque<(Extent, W)>,
}

impl<W> Default for Queue<W> {
    fn default() -> Self {
        Self {
            running: HashSet::new(),
            waiting: VecDeque::new(),
        }
    }
}

impl<W> Queue<W> {
    pub fn push(&mut self, extent: Extent, write: W) {
        self.waiting.push_back((extent, write));
    }

    pub fn finish(&mut self, extent: Extent) {
        self.running.remove(&extent);
    }

    /// Takes out what can start now. Nothing overtakes a write to the whole item.
    pub fn start(&mut self) -> Vec<(Extent, W)> {
        let (mut started, mut index) = (Vec::new(), 0);
        while !self.running.contains(&Extent::WholeItem)
            && let Some(&(extent, _)) = self.waiting.get(index)
        {
            if extent == Extent::WholeItem && !self.running.is_empty() {
                break;
            } else if self.running.insert(extent) {
                started.extend(self.waiting.remove(index));
            } else {
                index += 1;
            }
        }
        started
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_proceed_together_and_the_whole_item_waits_its_turn() {
        let (one, two, whole) = (
            Extent::Page(ImageId(1)),
            Extent::Page(ImageId(2)),
            Extent::WholeItem,
        );
        let mut queue = Queue::default();
        queue
            .waiting
            .extend([one, one, two, whole, two].into_iter().zip('a'..));
        let mut after = |done: &[Extent]| {
            done.iter().for_each(|&extent| queue.finish(extent));
            String::from_iter(queue.start().into_iter().map(|(_, name)| name))
        };

        assert_eq!(after(&[]), "ac");
        assert_eq!(after(&[two]), "");
        assert_eq!(after(&[one]), "b");
        assert_eq!(after(&[one]), "d");
        assert_eq!(after(&[]), "");
        assert_eq!(after(&[whole]), "e");
    }
}
