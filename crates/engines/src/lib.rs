//! PP-OCR, TrOCR and the layout step, on a CPU. Every call blocks, and does its work on [`Cores`].
//!
//! An engine takes a [`Picture`] and answers in the types of `scribe_document::layout`. It knows nothing of HTTP, nor
//! of where weights come from.
//!
//! # Learning a hand
//!
//! ```text
//! let base = Base::load(folder_of_ppocr, &cores)?;
//! let mut lessons = Lessons::new(&base, earlier_model.as_ref())?;
//! lessons.add_page(picture, &lines, &stop)?;               // For each page. `EngineError::Unfit` leaves one out.
//! let mut learner = Learner::new(lessons, Plan::default(), &stop)?;
//! learner.restore(&checkpoint)?;                           // Only to go on after an interruption.
//! while !learner.advance(slice, &stop)?.is_done {
//!     save(learner.checkpoint());
//! }
//! let bytes = learner.finish(&stop)?.to_bytes();
//!
//! let hand = Hand::new(&base, &HandModel::from_bytes(&bytes)?)?;
//! let layout = hand.page(picture, &stop)?;
//! ```

mod cores;
mod error;
mod hand;
mod layout;
mod learn;
mod network;
mod picture;
mod ppocr;
mod quantile;
mod strip;
mod track;
mod transcript;
mod trocr;

pub use cores::{Cores, Stop};
pub use error::{EngineError, Result};
pub use hand::{Base, Example, Hand, HandModel, Scores};
pub use learn::{Learner, Lessons, Plan, Progress};
pub use picture::Picture;
pub use ppocr::PpOcr;
pub use transcript::{Aligned, Unplaced, align};
pub use trocr::TrOcr;

/// A confidence, without the digits that mean nothing.
fn hundredths(confidence: f32) -> f32 {
    (confidence * 100.0).round() / 100.0
}
