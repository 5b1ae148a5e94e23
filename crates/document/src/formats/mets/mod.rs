//! METS, which says which files make each page of a work, and in what order.

mod read;
mod write;

pub use read::{MetsError, read};
pub use write::{Listed, ListedPage, Writer};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mets {
    pub files: Vec<File>,
    /// A collection has several.
    pub works: Vec<Vec<Page>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// As written. A file may have a path and an address.
    pub locations: Vec<String>,
    /// An index of its group among the others, and that group's name.
    pub group: usize,
    pub purpose: std::sync::Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    pub label: Option<String>,
    /// Indices of [`Mets::files`].
    pub files: Vec<usize>,
}
