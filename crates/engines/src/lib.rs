//! PP-OCR, TrOCR and the layout step, on a CPU. Every call blocks, and does its work on [`Cores`].
//!
//! An engine takes a [`Picture`] and answers in the types of `scribe_document::layout`. It knows nothing of HTTP, nor
//! of where weights come from.

mod cores;
mod error;
mod layout;
mod picture;
mod ppocr;
mod strip;
mod trocr;

pub use cores::{Cores, Stop};
pub use error::{EngineError, Result};
pub use picture::Picture;
pub use ppocr::PpOcr;
pub use trocr::TrOcr;

/// A confidence, without the digits that mean nothing.
fn hundredths(confidence: f32) -> f32 {
    (confidence * 100.0).round() / 100.0
}
