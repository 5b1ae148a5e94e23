//! Identity tokens for one audience, kept until they near expiry.

use std::time::{Duration, SystemTime};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::Client;
use scribe_domain::Failure;
use secrecy::SecretString;
use tokio::sync::Mutex;
use url::Url;

use super::CallError;
use crate::body;

const TIMEOUT: Duration = Duration::from_secs(10);
const TOKEN_BYTES: usize = 16 << 10;
/// Covers a clock that is off, and the time that a request takes to arrive.
const MARGIN_SECONDS: u64 = 120;

pub(super) struct IdentityTokens {
    url: Url,
    /// The token, and the Unix time of its expiry.
    current: Mutex<Option<(SecretString, u64)>>,
}

impl IdentityTokens {
    pub fn new(mut url: Url, audience: &str) -> Self {
        url.query_pairs_mut().append_pair("audience", audience);
        Self {
            url,
            current: Mutex::default(),
        }
    }

    pub async fn get(&self, client: &Client) -> Result<SecretString, CallError> {
        let mut current = self.current.lock().await;
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs();
        if let Some((token, _)) = current
            .as_ref()
            .filter(|(_, expiry)| now + MARGIN_SECONDS < *expiry)
        {
            return Ok(token.clone());
        }
        let request = client
            .get(self.url.clone())
            .header("Metadata-Flavor", "Google")
            .timeout(TIMEOUT);
        let answer = request.send().await.map_err(|_| CallError::unreachable())?;
        match answer.status().as_u16() {
            200 => {}
            408 | 429 | 500.. => return Err(CallError::unreachable()),
            _ => return Err(Failure::Authentication.into()),
        }
        let body = body::read(answer, TOKEN_BYTES)
            .await
            .map_err(|_| CallError::unreachable())?;
        let token = str::from_utf8(&body).unwrap_or_default().trim();
        let expiry = expiry(token).ok_or(Failure::Authentication)?;
        Ok(current.insert((token.into(), expiry)).0.clone())
    }

    pub async fn forget(&self) {
        *self.current.lock().await = None;
    }
}

/// The worker checks the signature. Here the token is only read for when to replace it.
fn expiry(token: &str) -> Option<u64> {
    let claims = BASE64_URL_SAFE_NO_PAD
        .decode(token.split('.').nth(1)?)
        .ok()?;
    serde_json::from_slice::<serde_json::Value>(&claims).ok()?["exp"].as_u64()
}
