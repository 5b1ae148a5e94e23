//! What the public reads, and its copy in Triplet.

mod clean_copies;
mod content_search;
mod matching;
mod mirror;
mod ranked_search;
mod render;
mod shown;
mod site;

pub(crate) use clean_copies::CleanCopies;
pub use content_search::{Searched, Start};
pub(crate) use mirror::Mirror;
pub use ranked_search::{HitLine, PublishedHit, PublishedHits};
pub use render::{Rendered, manifest_page};
pub use scribe_store::publications::text::Narrowing;
pub use site::PublishedPage;
