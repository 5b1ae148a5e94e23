//! Running a project: work on many items and pages at once.

mod bulk;
mod compare;
mod describe;

pub use bulk::Reprocess;
pub use compare::{Comparison, Score};
pub use describe::Applied;
