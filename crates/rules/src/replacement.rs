//! One text in place of another, on many pages.

use scribe_document::page::Substitution;
use scribe_domain::{PageState, ReplacementId, Revision};

#[derive(Clone, Debug)]
pub struct Replacement {
    pub id: ReplacementId,
    pub find: String,
    pub replace_with: String,
}

/// What it did to one page.
#[derive(Clone, Debug)]
pub struct Replaced {
    pub replacement: Replacement,
    /// The one that it made.
    pub revision: Revision,
    pub substitutions: Vec<Substitution>,
    /// The page's standing before.
    pub state: PageState,
    pub corrected: bool,
    pub worked_on: bool,
}
