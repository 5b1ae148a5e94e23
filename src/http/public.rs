//! What the IIIF routes and the site have in common.

use std::sync::atomic::Ordering;

use scribe_store::Store;

use crate::error::ApiError;

/// Of a stranger's search.
pub const QUERY_BYTES: usize = 1000;

pub fn nothing_published() -> ApiError {
    ApiError::not_found("nothing is published at this address")
}

/// How often this replica has changed what is public.
pub fn changes(store: &Store) -> u64 {
    store.wakeups().public_changes.load(Ordering::Relaxed)
}
