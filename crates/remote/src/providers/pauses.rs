//! What this process knows about providers that are down, and about workspaces that are rate limited.

use std::time::Duration;

use dashmap::DashMap;
use scribe_domain::{Failure, RetryPolicy, WorkspaceId};
use tokio::time::Instant;

use super::CallError;

/// Work that needs this provider should wait.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pause {
    pub provider: String,
    pub segmenters: Vec<String>,
    /// A rate limit follows the key, so it stops one workspace. `None` stops all.
    pub workspace: Option<WorkspaceId>,
    pub failure: Failure,
}

pub(super) type Key = (String, Option<WorkspaceId>);

pub(super) enum Standing {
    Clear,
    Paused(CallError),
    /// The pause is over, and nothing has shown yet that its cause is.
    Lapsed,
}

struct Trouble {
    failure: Failure,
    in_a_row: u32,
    until: Instant,
}

impl Trouble {
    fn left(&self) -> Duration {
        self.until - Instant::now()
    }

    fn error(&self) -> CallError {
        CallError { retry_after: Some(self.left()), outage: true, ..self.failure.into() }
    }
}

#[derive(Default)]
pub(super) struct Pauses(DashMap<Key, Trouble>);

impl Pauses {
    pub fn standing(&self, key: &Key) -> Standing {
        match self.0.get(key) {
            None => Standing::Clear,
            Some(trouble) if trouble.left().is_zero() => Standing::Lapsed,
            Some(trouble) => Standing::Paused(trouble.error()),
        }
    }

    /// Starts a pause, twice as long as the last. Calls that fail together count once.
    pub fn start(&self, key: Key, cause: CallError, policy: &RetryPolicy) -> CallError {
        let now = Instant::now();
        let mut trouble = self.0.entry(key).or_insert(Trouble { failure: cause.failure, in_a_row: 0, until: now });
        if trouble.until <= now {
            trouble.in_a_row += 1;
        }
        let pause = policy.delay(trouble.in_a_row + 1).max(cause.retry_after.unwrap_or_default());
        trouble.until = trouble.until.max(now + pause);
        trouble.failure = cause.failure;
        trouble.error()
    }

    /// Forgets a pause that has run its time. An answer that was already on its way does not cut one short.
    pub fn clear(&self, key: &Key) {
        self.0.remove_if(key, |_, trouble| trouble.left().is_zero());
    }

    pub fn current(&self) -> Vec<(Key, Failure)> {
        let running = self.0.iter().filter(|trouble| !trouble.left().is_zero());
        running.map(|trouble| (trouble.key().clone(), trouble.failure)).collect()
    }
}
