//! The engines' weights: which there are, where they are kept, and how they get there.
//!
//! To add a model, pin its files in [`catalog`], and give the worker an engine of that name.

mod add;
mod catalog;
mod error;
mod folder;
mod hub;
mod pull;

pub use add::Found;
pub use catalog::{MODELS, Model, PPOCR, Pinned, TROCR, megabytes};
pub use error::{Result, WeightsError};
pub use folder::{Folder, Missing, Staging};
pub use hub::Hub;
