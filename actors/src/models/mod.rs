//! The two use cases that call a model while their caller waits.

mod enrich;
mod reprocess;

pub use enrich::{Draft, Enrich};
