//! The ways in. Each prepares its images outside any transaction, then commits whole pages behind a fence.

mod batches;
mod document;
mod label;
mod manifest;
mod measuring;
mod page;
mod parts;
mod single;
mod splitter;

pub use batches::Upload;
pub use document::{DocumentUpload, Received};
pub use manifest::{Import, Imported};
pub use page::{Insertion, Scan};
pub use single::{Given, Processed, Single};
pub(crate) use splitter::Splitter;

pub use crate::{
    arrival::Intake,
    batch::{AsDocument, Declaration, Uploaded},
};
