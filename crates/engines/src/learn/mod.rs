//! Learns a hand from transcribed pages, by fine-tuning the recogniser for print.
//!
//! [`Lessons`] cuts the lines out of each page and tunes how they are found. A [`Learner`] holds some out, shows the
//! others to the network with [`variation`]s, and keeps the weights that read the held-out lines best.

mod crops;
mod exam;
mod fit;
mod head;
mod learner;
mod lessons;
mod matching;
mod order;
mod schedule;
mod stepper;
mod truth;
mod tuning;
mod variation;

pub use learner::Learner;
pub use lessons::Lessons;
pub use schedule::{Plan, Progress};
