//! Commands that are clients of a service. They use the public API and nothing else.

mod api;
mod client_file;
mod console;
mod context;
mod export;
mod format;
mod ingest;
mod items;
mod jobs;
mod publish;
mod scans;
mod transcribe;
mod upload;

pub use client_file::{ClientFile, default_data_dir};
pub use export::Export;
pub use ingest::Ingest;
pub use items::Items;
pub use publish::Publish;
pub(super) use scans::natural_key;
pub use transcribe::Transcribe;
