//! Running a project: describing items, fixing pages, review, and work on many pages at once.

mod bulk;
mod compare;
mod describe;
mod fixes;
mod review;

pub use bulk::{Requeue, Requeued};
pub use compare::{Comparison, Score};
pub use describe::Applied;
