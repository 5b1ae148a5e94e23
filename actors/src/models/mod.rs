//! The two use cases that call a model while their caller waits.

mod enrich;
mod reprocess;

pub use enrich::{Draft, Enrich};
pub use reprocess::{Reprocess, Reprocessed};
use scribe_domain::Failure;
use scribe_remote::providers::CallError;

use crate::Error;

impl From<CallError> for Error {
    fn from(error: CallError) -> Self {
        let message = error.to_string();
        match error.failure {
            Failure::Timeout => Self::TooSlow(message),
            failure if failure.is_transient() => Self::Unavailable(message),
            _ => Self::Precondition(message),
        }
    }
}
