//! The canonical page: saves, history and exports.

mod editions;
mod exports;
mod saving;
