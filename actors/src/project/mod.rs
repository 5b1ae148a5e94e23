//! Running a project: work on many items and pages at once.

mod bulk;
mod compare;
mod describe;
mod replace;

pub use bulk::Reprocess;
pub use compare::{Comparison, Score};
pub use describe::Applied;
pub use replace::{ChosenPage, Replacement, Undone};
