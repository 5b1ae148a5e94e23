use scribe_document::{
    formats::ReadError, manifest::ManifestError, page::PageError, sheet::SheetError,
};
use scribe_domain::Revision;
use scribe_imaging::ImageError;
use scribe_remote::fetch::{FetchError, FetchFault};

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
    #[error(
        "the page has changed and is now at revision {current}; load it again and reapply your changes"
    )]
    Stale { current: Revision },
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    TooSlow(String),
    /// Something outside Scribe is down.
    #[error("{0}")]
    Unavailable(String),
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
    pub(crate) fn lease_lost() -> Self {
        Self::Precondition("this request lost its lease, and nothing of it was kept".into())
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
