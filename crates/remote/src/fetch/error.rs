use std::time::Duration;

use scribe_domain::{Failure, network::UrlRefusal};

use super::guard;
use crate::body::BodyError;

/// Why a download failed. The text suits a user, and holds neither the URL nor anything that the source wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FetchError {
    #[error("the address is refused: {0}")]
    Address(UrlRefusal),
    #[error("the source redirects to an address that is refused: {0}")]
    Redirect(UrlRefusal),
    #[error("the source redirects more than {0} times")]
    TooManyRedirects(u8),
    #[error(
        "the source refused the request with HTTP {0}; check that the address opens without signing in"
    )]
    Refused(u16),
    #[error("the source answered HTTP {status}; try again later")]
    Busy {
        status: u16,
        retry_after: Option<Duration>,
    },
    #[error(
        "the source could not be reached, or broke off; check its name and its certificate, or try again later"
    )]
    Unreachable,
    #[error("the source sent more than the limit of {0} bytes")]
    TooLarge(usize),
    #[error("the files of this request are together over their byte limit")]
    OverBudget,
    #[error("the source did not finish within fetch.timeout")]
    TooSlow,
}

/// The classes that the API tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FetchFault {
    /// `invalid_argument`
    Invalid,
    /// `failed_precondition`
    Refused,
    /// `unavailable`
    Unavailable,
    /// `resource_exhausted`
    TooLarge,
    /// `deadline_exceeded`
    TooSlow,
}

impl FetchError {
    pub fn kind(self) -> FetchFault {
        match self {
            Self::Address(_) => FetchFault::Invalid,
            Self::Redirect(_) | Self::TooManyRedirects(_) | Self::Refused(_) => FetchFault::Refused,
            Self::Busy { .. } | Self::Unreachable => FetchFault::Unavailable,
            Self::TooLarge(_) | Self::OverBudget => FetchFault::TooLarge,
            Self::TooSlow => FetchFault::TooSlow,
        }
    }

    /// What a job records when it could not fetch its image.
    pub fn failure(self) -> Failure {
        match self.kind() {
            FetchFault::Invalid | FetchFault::Refused => Failure::SourceRefused,
            FetchFault::Unavailable | FetchFault::TooSlow => Failure::SourceUnavailable,
            FetchFault::TooLarge => Failure::UnreadableImage,
        }
    }

    pub fn retry_after(self) -> Option<Duration> {
        if let Self::Busy { retry_after, .. } = self {
            retry_after
        } else {
            None
        }
    }

    pub(super) fn of_transport(error: &reqwest::Error) -> Self {
        if guard::was_private(error) {
            Self::Address(UrlRefusal::Private)
        } else {
            Self::Unreachable
        }
    }

    pub(super) fn of_body(error: BodyError, limit: usize) -> Self {
        match error {
            BodyError::TooLarge => Self::TooLarge(limit),
            BodyError::OverBudget => Self::OverBudget,
            BodyError::Transport(_) => Self::Unreachable,
        }
    }
}
