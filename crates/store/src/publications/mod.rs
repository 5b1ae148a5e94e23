//! Published snapshots. A row here is also the grant that lets anyone read the page's image.
//!
//! Every write locks its item first. That orders publishers against each other and against deletion, and makes
//! `items.updated_at` a version of everything public about the item.

pub mod browsing;
mod checked;
pub mod clean_copies;
pub mod collections;
pub mod fields;
mod filing;
mod mirror;
mod public;
pub mod revisions;
pub mod sites;
pub mod text;
mod write;

pub use checked::Checked;
pub use filing::file_some;
pub(crate) use mirror::mirror_images;
pub use mirror::{
    Subject, look_again, mirror_again, mirror_item, mirror_subjects, workspaces_with_images,
};
pub use public::{
    About, Grant, Snapshot, Version, about, grant, images, snapshot, successor, version,
};
pub(crate) use write::{keep_image, publish, withdraw};
