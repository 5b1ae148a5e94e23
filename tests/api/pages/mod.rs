//! The canonical page: saves, history and exports.

mod changes;
mod cuttings;
pub mod editions;
mod exports;
mod opening;
mod saving;
