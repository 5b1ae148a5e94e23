//! `scribe worker`.
