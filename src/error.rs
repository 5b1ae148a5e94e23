//! The one place where the errors of the layers below become the API's codes.

use std::time::Duration;

use axum::response::{IntoResponse, Response};
use scribe_actors::{Error, pages::Refusal};
use scribe_proto::{Code, ConnectError};

use crate::transport::error_response;

pub type Reply<T> = Result<T, ApiError>;

const SHORTLY: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct ApiError(ConnectError);

macro_rules! constructors {
    ($($name:ident: $code:ident),* $(,)?) => {$(
        pub fn $name(message: impl Into<String>) -> Self {
            Self::new(Code::$code, message)
        }
    )*};
}

impl ApiError {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(ConnectError::new(code, message))
    }

    constructors! {
        invalid_argument: InvalidArgument,
        not_found: NotFound,
        permission_denied: PermissionDenied,
        unauthenticated: Unauthenticated,
        failed_precondition: FailedPrecondition,
        already_exists: AlreadyExists,
        aborted: Aborted,
        resource_exhausted: ResourceExhausted,
        unavailable: Unavailable,
    }

    /// An id that is unknown and one in another workspace get the same answer.
    pub fn missing(what: &'static str) -> Self {
        Error::NotFound(what).into()
    }

    pub fn internal() -> Self {
        Self(ConnectError::internal())
    }

    #[must_use]
    pub fn with_retry_after(self, delay: Duration) -> Self {
        Self(self.0.with_retry_after(delay))
    }

    pub fn code(&self) -> Code {
        self.0.code
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let (code, retry) = match error {
            Error::Store(error) => return error.into(),
            Error::Crashed => return Self::internal(),
            Error::Invalid(_) => (Code::InvalidArgument, false),
            Error::NotFound(_) => (Code::NotFound, false),
            Error::Taken(_) => (Code::AlreadyExists, false),
            Error::Refused(Refusal::Stale { .. }) | Error::Overtaken => (Code::Aborted, false),
            Error::Refused(Refusal::NotPermitted(_)) => (Code::PermissionDenied, false),
            Error::Refused(_) | Error::Precondition(_) | Error::LeaseLost => {
                (Code::FailedPrecondition, false)
            }
            Error::TooLarge(_) => (Code::ResourceExhausted, false),
            Error::TooSlow(_) => (Code::DeadlineExceeded, false),
            Error::Unavailable(_) => (Code::Unavailable, false),
            Error::Busy | Error::TooManyStreams => (Code::ResourceExhausted, true),
            Error::Draining => (Code::Unavailable, true),
        };
        let answer = Self::new(code, error.to_string());
        if retry {
            answer.with_retry_after(SHORTLY)
        } else {
            answer
        }
    }
}

impl From<scribe_store::Error> for ApiError {
    fn from(error: scribe_store::Error) -> Self {
        match error {
            scribe_store::Error::Quota { .. } => Self::resource_exhausted(error.to_string()),
            scribe_store::Error::DiskFull => Self::unavailable(error.to_string()),
            scribe_store::Error::Unpublishable { .. } => {
                Self::failed_precondition(error.to_string())
            }
            error if error.is_transient() => {
                tracing::warn!(%error, "storage is unavailable");
                Self::unavailable("storage is unavailable; try again shortly")
                    .with_retry_after(SHORTLY)
            }
            error => {
                tracing::error!(%error, "a call failed");
                Self::internal()
            }
        }
    }
}

impl From<scribe_store::SqlError> for ApiError {
    fn from(error: scribe_store::SqlError) -> Self {
        scribe_store::Error::from(error).into()
    }
}

impl From<scribe_document::page::PageError> for ApiError {
    fn from(error: scribe_document::page::PageError) -> Self {
        Error::from(error).into()
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        Error::from(refusal).into()
    }
}

impl From<ApiError> for ConnectError {
    fn from(error: ApiError) -> Self {
        error.0
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        error_response(&self.0)
    }
}
