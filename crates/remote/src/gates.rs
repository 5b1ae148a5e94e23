//! A limit on concurrent work for each of an open-ended set of keys.

use std::{hash::Hash, num::NonZeroU16, sync::Arc};

use dashmap::DashMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(crate) struct Gates<K> {
    width: NonZeroU16,
    open: DashMap<K, Arc<Semaphore>>,
}

impl<K: Eq + Hash> Gates<K> {
    pub fn new(width: NonZeroU16) -> Self {
        Self {
            width,
            open: DashMap::new(),
        }
    }

    /// Waits for a place, in order of arrival.
    pub async fn enter(&self, key: K) -> OwnedSemaphorePermit {
        if !self.open.contains_key(&key) {
            // Holders and waiters share their gate, so the map stays as small as the work in flight.
            self.open.retain(|_, gate| Arc::strong_count(gate) > 1);
        }
        let gate = self
            .open
            .entry(key)
            .or_insert_with(|| Arc::new(Semaphore::new(self.width.get().into())))
            .clone();
        gate.acquire_owned().await.expect("a gate is never closed")
    }
}
