//! What the public reads, and its copy in Triplet.

mod mirror;
mod render;

pub(crate) use mirror::Mirror;
pub use render::{Rendered, manifest_page};
