//! Who makes a call, and what is kept of it.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use bytes::Bytes;
use scribe_domain::{Failure, WorkspaceId};
use secrecy::SecretString;

/// A job or a request on whose behalf models are called.
pub struct Caller {
    pub(super) workspace: WorkspaceId,
    pub(super) secrets: HashMap<String, SecretString>,
    /// The file of the hand that the context names.
    pub(super) hand: Option<Bytes>,
    audits: Mutex<Vec<CallAudit>>,
}

impl Caller {
    /// `secrets` are by provider id.
    pub fn new(workspace: WorkspaceId, secrets: HashMap<String, SecretString>) -> Self {
        Self {
            workspace,
            secrets,
            hand: None,
            audits: Mutex::default(),
        }
    }

    pub fn with_hand(self, hand: Option<Bytes>) -> Self {
        Self { hand, ..self }
    }

    /// One audit for each request that has ended since the last time that this was asked.
    pub fn take_audits(&self) -> Vec<CallAudit> {
        std::mem::take(&mut self.audits.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn record(&self, audit: CallAudit) {
        self.audits
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(audit);
    }
}

#[derive(Clone, Debug)]
pub struct CallAudit {
    pub provider: String,
    pub model: String,
    /// `segment`, `transcribe`, or `probe` for the blank image that tells whether a provider is down.
    pub operation: &'static str,
    pub status: Option<u16>,
    pub failure: Option<Failure>,
    pub duration: Duration,
    pub tokens: Tokens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub input: u32,
    /// Without `thought`, where the vendor tells them apart.
    pub output: u32,
    pub thought: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", failure.message())]
pub struct CallError {
    pub failure: Failure,
    pub retry_after: Option<Duration>,
    /// The provider is down, rate limited or out of credit, so the request was not at fault, and others would fail too.
    pub outage: bool,
    pub(super) status: Option<u16>,
}

impl From<Failure> for CallError {
    fn from(failure: Failure) -> Self {
        Self {
            failure,
            retry_after: None,
            outage: false,
            status: None,
        }
    }
}

impl CallError {
    pub(super) fn of_status(status: u16, retry_after: Option<Duration>) -> Self {
        let failure = match status {
            401 | 403 => Failure::Authentication,
            402 => Failure::NoCredit,
            408 | 504 => Failure::Timeout,
            429 => Failure::RateLimit,
            500.. => Failure::Unavailable,
            _ => Failure::Rejection,
        };
        // With 503, and Anthropic's 529, a server declines without looking at the request.
        Self {
            failure,
            retry_after,
            outage: matches!(status, 402 | 429 | 503 | 529),
            status: Some(status),
        }
    }

    pub(super) fn of_transport(error: &reqwest::Error) -> Self {
        match error {
            _ if error.is_connect() => Self::unreachable(),
            _ if error.is_timeout() => Failure::Timeout.into(),
            _ => Failure::Unavailable.into(),
        }
    }

    pub(super) fn unreachable() -> Self {
        Self {
            outage: true,
            ..Failure::Unavailable.into()
        }
    }

    /// With a cause that the status did not tell.
    pub(super) fn because(self, failure: Failure) -> Self {
        Self {
            failure,
            outage: failure == Failure::NoCredit,
            ..self
        }
    }

    pub(super) fn is_bad_request(self) -> bool {
        self.failure == Failure::Rejection && matches!(self.status, Some(400 | 422))
    }

    pub(super) fn is_unknown_route(self) -> bool {
        matches!(self.status, Some(404 | 405))
    }
}
