//! What may happen to a page. [`decide`] is pure: it reads no clock and does no I/O.
//!
//! To add a command, give [`PageCommand`] a variant, and `decide` an arm that builds its [`Effects`]. The table in
//! `tests/mod.rs` then fails to compile until it says what the command does in every state.
//!
//! The store changes a page only by applying `Effects`, and nothing but `decide` can make those:
//!
//! ```compile_fail,E0624
//! fn unasked(facts: &scribe_rules::PageFacts) -> scribe_rules::Effects {
//!     scribe_rules::Effects::none(facts)
//! }
//! ```

mod command;
mod decide;
mod effects;
mod facts;
mod image;
mod job;
mod refusal;
mod replacement;
#[cfg(test)]
mod tests;

pub use command::{
    Baseline, Draft, FirstText, FoundLines, ImportedText, JobResult, NewFile, PageCommand,
    PageCommandKind, Person, Place, Requester,
};
pub use decide::decide;
pub use effects::{Effect, Effects, NewRevision};
pub use facts::{PageFacts, Standing, Text};
pub use image::{Image, Source};
pub use job::{Claim, Ending, JobOrder, LatestJob, Mandate, NewJob, Segments, Task};
pub use refusal::Refusal;
pub use replacement::{Replaced, Replacement};
