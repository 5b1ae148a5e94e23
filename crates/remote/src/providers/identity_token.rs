//! Identity tokens for one audience, kept until they near expiry.

use std::time::{Duration, SystemTime};

use jsonwebtoken::dangerous::insecure_decode_claims;
use reqwest::Client;
use scribe_domain::Failure;
use secrecy::SecretString;
use serde::Deserialize;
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

#[derive(Deserialize)]
struct Claims {
    exp: u64,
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
        // The worker checks the signature. Here the token is only read for when to replace it.
        let Claims { exp } = insecure_decode_claims(token).map_err(|_| Failure::Authentication)?;
        Ok(current.insert((token.into(), exp)).0.clone())
    }

    pub async fn forget(&self) {
        *self.current.lock().await = None;
    }
}
