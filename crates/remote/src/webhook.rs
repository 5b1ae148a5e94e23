//! One signed delivery of an event. Retries belong to the outbox.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use http::header::CONTENT_TYPE;
use scribe_domain::network::UrlRefusal;
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use url::Url;

use crate::{
    client,
    fetch::{
        Fetcher,
        guard::{self, Guard},
    },
};

/// How long a receiver has to answer.
pub const TIMEOUT: Duration = Duration::from_secs(10);

/// The text suits a user, and holds nothing that the receiver wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DeliveryError {
    #[error("the target is refused: {0}")]
    Target(UrlRefusal),
    #[error(
        "the target is refused: it must use https, unless an operator lists its origin in fetch.allow_origins"
    )]
    NotHttps,
    #[error("the receiver answered HTTP {status}")]
    Status {
        status: u16,
        retry_after: Option<Duration>,
    },
    #[error("the receiver did not answer in time")]
    Timeout,
    #[error("the receiver could not be reached")]
    Unreachable,
}

impl DeliveryError {
    pub fn retry_after(self) -> Option<Duration> {
        if let Self::Status { retry_after, .. } = self {
            retry_after
        } else {
            None
        }
    }
}

#[derive(Clone)]
pub struct WebhookSender(Arc<Guard>);

impl WebhookSender {
    /// Targets obey the same list of allowed origins as sources.
    pub fn new(fetcher: &Fetcher) -> Self {
        Self(fetcher.guard.clone())
    }

    pub fn check_target(&self, target: &str) -> Result<Url, DeliveryError> {
        let url = self.0.policy.check(target).map_err(DeliveryError::Target)?;
        if url.scheme() == "https" || self.0.policy.lists(&url) {
            Ok(url)
        } else {
            Err(DeliveryError::NotHttps)
        }
    }

    /// Posts a CloudEvent, signed with the present time. The answer's body is never read.
    pub async fn deliver(
        &self,
        target: &str,
        secret: &SecretString,
        event: Bytes,
    ) -> Result<(), DeliveryError> {
        let url = self.check_target(target)?;
        let timestamp = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs();
        let request = (self.0.client(&url).post(url).timeout(TIMEOUT))
            .header(CONTENT_TYPE, "application/cloudevents+json")
            .header("X-Scribe-Timestamp", timestamp)
            .header("X-Scribe-Signature", signature(secret, timestamp, &event));
        match request.body(event).send().await {
            Ok(answer) if answer.status().is_success() => Ok(()),
            Ok(answer) => Err(DeliveryError::Status {
                status: answer.status().as_u16(),
                retry_after: client::retry_after(answer.headers()),
            }),
            Err(error) if guard::was_private(&error) => {
                Err(DeliveryError::Target(UrlRefusal::Private))
            }
            Err(error) if error.is_timeout() => Err(DeliveryError::Timeout),
            Err(_) => Err(DeliveryError::Unreachable),
        }
    }
}

fn signature(secret: &SecretString, timestamp: u64, body: &[u8]) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose_secret().as_bytes())
        .expect("HMAC takes any key");
    format!(
        "v1={}",
        hex::encode(
            mac.chain_update(format!("{timestamp}."))
                .chain_update(body)
                .finalize()
                .into_bytes()
        )
    )
}
