//! Commands for running a project: collections, metadata, page fixes, withholding, assignment and many jobs at once.

mod assign;
mod collections;
mod hands;
mod jobs;
mod metadata;
mod page;
mod replace;
mod trash;
mod withhold;

pub use assign::Assign;
pub use collections::Collections;
pub use hands::Hands;
pub use jobs::Jobs;
pub use metadata::Metadata;
pub use page::Page;
pub use replace::Replace;
pub use trash::Trash;
pub use withhold::Withhold;
