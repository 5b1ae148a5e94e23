//! A learnt hand: its file, and the engine that reads with it.

pub(crate) mod alphabet;
mod base;
pub(crate) mod container;
pub(crate) mod decoder;
pub(crate) mod direction;
mod engine;
pub(crate) mod finding;
pub(crate) mod model;
pub(crate) mod ngram;
mod scores;
mod search;

pub use base::Base;
pub use engine::Hand;
pub use model::HandModel;
pub use scores::{Example, Scores};
