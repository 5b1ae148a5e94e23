//! The canonical page: saves, history and exports.

mod exports;
mod saving;
