use scribe_document::{
    formats::ReadError, manifest::ManifestError, page::PageError, sheet::SheetError,
};
use scribe_domain::Failure;
use scribe_imaging::ImageError;
use scribe_remote::{
    fetch::{FetchError, FetchFault},
    providers::CallError,
};
use scribe_rules::Refusal;
use scribe_store::apply::Applied;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a use case did not happen. Every text but that of `Store` is fit for the caller.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{0} not found")]
    NotFound(&'static str),
    /// The id or key belongs to another request.
    #[error("{0}")]
    Taken(String),
    /// The state of something does not allow it.
    #[error("{0}")]
    Precondition(String),
    #[error(transparent)]
    Refused(Refusal),
    #[error("someone else has changed this meanwhile; load it again and reapply your changes")]
    Overtaken,
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    TooSlow(String),
    /// Something outside Scribe is down.
    #[error("{0}")]
    Unavailable(String),
    #[error("this request lost its lease, and nothing of it was kept")]
    LeaseLost,
    #[error("too much work is waiting; try again shortly")]
    Busy,
    #[error("too many event streams are open; close one, or try again later")]
    TooManyStreams,
    #[error("the server is stopping; try again shortly")]
    Draining,
    /// A panic, which has been logged.
    #[error("internal error")]
    Crashed,
    #[error(transparent)]
    Store(#[from] scribe_store::Error),
}

impl Error {
    pub(crate) fn unless_done(applied: Applied) -> Result<()> {
        match applied {
            Applied::Done => Ok(()),
            Applied::FactsChanged => Err(Self::Busy),
            Applied::LeaseLost => Err(Self::LeaseLost),
            Applied::NoSuchPlace => Err(Self::NotFound("image")),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::BadText(error) => error.into(),
            refusal => Self::Refused(refusal),
        }
    }
}

impl From<PageError> for Error {
    fn from(error: PageError) -> Self {
        match error {
            PageError::Corrupt => scribe_store::Error::Corrupt("page").into(),
            error => Self::Invalid(error.to_string()),
        }
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self::Invalid(format!("the OCR file cannot be used: {error}"))
    }
}

impl From<SheetError> for Error {
    fn from(error: SheetError) -> Self {
        Self::Invalid(format!(
            "the sheet cannot be used, and nothing was changed: {error}"
        ))
    }
}

impl From<ManifestError> for Error {
    fn from(error: ManifestError) -> Self {
        if error.is_over_limit() {
            Self::TooLarge(error.to_string())
        } else {
            Self::Invalid(error.to_string())
        }
    }
}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        if error.is_bad_input() {
            Self::Invalid(error.to_string())
        } else {
            Self::Unavailable(error.to_string())
        }
    }
}

impl From<FetchError> for Error {
    fn from(error: FetchError) -> Self {
        let message = error.to_string();
        match error.kind() {
            FetchFault::Invalid => Self::Invalid(message),
            FetchFault::Refused => Self::Precondition(message),
            FetchFault::Unavailable => Self::Unavailable(message),
            FetchFault::TooLarge => Self::TooLarge(message),
            FetchFault::TooSlow => Self::TooSlow(message),
        }
    }
}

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
