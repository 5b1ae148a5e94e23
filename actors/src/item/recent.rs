//! Pages as they were last saved here. An editor saves again within seconds, and need not have the page read and
//! parsed for it. An entry that is out of date only fails the fence.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use scribe_domain::ImageId;
use scribe_store::facts::StoredPage;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const LIFETIME: Duration = Duration::from_secs(60);

pub(super) struct RecentPages {
    /// The oldest first.
    entries: VecDeque<Entry>,
    memory: Arc<Semaphore>,
}

struct Entry {
    page: StoredPage,
    since: Instant,
    _memory: OwnedSemaphorePermit,
}

impl RecentPages {
    pub fn new(memory: Arc<Semaphore>) -> Self {
        Self {
            entries: VecDeque::new(),
            memory,
        }
    }

    pub fn take(&mut self, image: ImageId) -> Option<StoredPage> {
        let at = self
            .entries
            .iter()
            .position(|entry| entry.page.facts().image.key.image == image)?;
        Some(self.entries.remove(at)?.page)
    }

    /// When memory is short, it takes the place of the item's older pages, or is not kept.
    pub fn keep(&mut self, page: StoredPage) {
        self.entries
            .retain(|entry| entry.since.elapsed() < LIFETIME);
        while self.memory.available_permits() < page.memory() && self.entries.pop_front().is_some()
        {
        }
        if let Ok(_memory) = self
            .memory
            .clone()
            .try_acquire_many_owned(page.memory() as u32)
        {
            self.entries.push_back(Entry {
                page,
                since: Instant::now(),
                _memory,
            });
        }
    }
}
