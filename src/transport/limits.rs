//! How much the server takes on at once, and how long it waits.

use std::time::Duration;

use scribe_domain::limits::MIB;
use tokio_util::task::TaskTracker;

pub struct Limits {
    /// Calls under way at once, uploads aside. The next is refused before it costs anything.
    pub calls: usize,
    /// Streams open at once. Each keeps asking the database for as long as it lasts.
    pub streams: usize,
    /// The bytes of uploads that may be held at once. Other requests share half as much again.
    pub body_budget: usize,
    /// How long a call waits for room in the budget before it is told to come back.
    pub budget_wait: Duration,
    /// How long a body may stall.
    pub body_timeout: Duration,
    /// Holds every running handler, so that a shutdown can wait for those whose callers have gone.
    pub tasks: TaskTracker,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            calls: 256,
            streams: 256,
            body_budget: 448 * MIB,
            budget_wait: Duration::from_secs(5),
            body_timeout: Duration::from_secs(30),
            tasks: TaskTracker::new(),
        }
    }
}
