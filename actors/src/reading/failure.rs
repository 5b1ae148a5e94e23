//! Why an attempt did not finish, and whose fault that is.

use std::time::Duration;

use scribe_domain::Failure;
use scribe_remote::providers::CallError;
use scribe_rules::Refusal;
use scribe_store::{Error as StoreError, jobs::outages::BLOB_STORE};

use crate::Error;

#[derive(Debug)]
pub(crate) struct AttemptFailure {
    pub failure: Failure,
    pub blame: Blame,
    pub retry_after: Option<Duration>,
}

#[derive(Debug)]
pub(crate) enum Blame {
    Job,
    /// One of the job's needs.
    Service(String),
    /// A drain, a full mailbox, the database.
    Scribe,
}

impl AttemptFailure {
    pub(super) fn of_call(error: CallError, service: String) -> Self {
        let blame = if error.outage {
            Blame::Service(service)
        } else {
            Blame::Job
        };
        Self {
            failure: error.failure,
            blame,
            retry_after: error.retry_after,
        }
    }
}

impl From<Failure> for AttemptFailure {
    fn from(failure: Failure) -> Self {
        Self {
            failure,
            blame: Blame::Job,
            retry_after: None,
        }
    }
}

impl From<StoreError> for AttemptFailure {
    fn from(error: StoreError) -> Self {
        Error::from(error).into()
    }
}

impl From<Error> for AttemptFailure {
    fn from(error: Error) -> Self {
        if let Error::Store(error) = &error {
            tracing::warn!(%error, "a job could not use the store");
        }
        let (failure, blame) = match error {
            Error::Refused(Refusal::WithheldFromModel) => (Failure::Withheld, Blame::Job),
            Error::NotFound("hand") => (Failure::UnknownModel, Blame::Job),
            Error::Store(StoreError::Quota { .. }) => (Failure::NoRoom, Blame::Job),
            Error::Store(error @ StoreError::Blobs(_)) if error.is_transient() => (
                Failure::SourceUnavailable,
                Blame::Service(BLOB_STORE.to_owned()),
            ),
            Error::Store(error) if error.is_transient() => (Failure::Internal, Blame::Scribe),
            Error::Busy | Error::Draining => (Failure::Internal, Blame::Scribe),
            _ => (Failure::Internal, Blame::Job),
        };
        Self {
            failure,
            blame,
            retry_after: None,
        }
    }
}
