//! Commands that are clients of a service. They use the public API and nothing else.

mod api;
mod console;
mod context;
mod download;
mod export;
mod files;
mod format;
mod ingest;
mod items;
mod jobs;
mod kept;
mod output;
pub(super) mod pages;
mod project;
mod publish;
pub(super) mod scans;
mod search;
mod selection;
mod site;
mod transcribe;
mod upload;

pub(super) use console::{Console, counted, printable};
pub use export::Export;
pub(super) use files::{PageFiles, read_within};
pub use ingest::Ingest;
pub(super) use ingest::typed;
pub use items::Items;
pub use project::{Assign, Collections, Hands, Jobs, Metadata, Page, Replace, Trash, Withhold};
pub use publish::Publish;
pub use search::Search;
pub use site::Site;
pub use transcribe::Transcribe;
