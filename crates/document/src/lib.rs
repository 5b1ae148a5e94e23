//! The canonical page, its edits and metrics; IIIF manifests; and OCR file formats. Nothing here does I/O.
//!
//! Every reader and engine produces a [`layout::Layout`], and every writer consumes one. To add a format, give it a
//! module in [`formats`].

pub mod carry;
pub mod file_names;
pub mod formats;
pub mod frame;
pub mod geometry;
pub mod halves;
pub mod htr;
pub mod layout;
pub mod manifest;
pub mod marks;
pub mod metrics;
mod nearby;
pub mod package;
pub mod page;
pub mod pdf;
pub mod presentation;
pub mod search;
pub mod sheet;
mod subsequence;
pub mod table;
pub mod text;
