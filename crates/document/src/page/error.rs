use scribe_domain::limits::{MAX_ANNOTATIONS, MIB, PAGE_BYTES};

use crate::table::MAX_CELLS;

/// All but [`Self::Corrupt`] are the caller's fault, and their text is meant for the caller.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PageError {
    #[error("not a valid AnnotationPage: {0}")]
    Malformed(String),
    #[error("annotation items[{index}]: {problem}")]
    Annotation { index: usize, problem: String },
    #[error("changes.annotations[{index}]: {problem}")]
    Change { index: usize, problem: String },
    #[error(
        "changes.removed_ids[{0}] names no annotation of this revision, or one that is named twice"
    )]
    NotRemovable(usize),
    #[error("the page is larger than {} MiB; remove its word boxes or other annotations", PAGE_BYTES / MIB)]
    TooLarge,
    #[error(
        "the page has more than {limit} annotations (regions, lines, words and comments); \
         the setting iiif.max_annotations can raise the limit up to {MAX_ANNOTATIONS}"
    )]
    TooManyAnnotations { limit: usize },
    #[error("the page's tables have more than {MAX_CELLS} cells in all")]
    TooManyCells,
    #[error("a selected annotation is not a {0} of this page")]
    NotSelectable(super::Granularity),
    #[error("{0}")]
    Impossible(&'static str),
    #[error("a stored page is corrupt")]
    Corrupt,
}
