//! What the public reads, and its copy in Triplet.

mod clean_copies;
mod mirror;
mod render;
mod shown;

pub(crate) use clean_copies::CleanCopies;
pub(crate) use mirror::Mirror;
pub use render::{Rendered, manifest_page};
