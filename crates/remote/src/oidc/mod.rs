//! OpenID Connect, and JWTs that are checked against an issuer's published keys.
//!
//! Only the operator's settings choose an issuer, so its address may be private.

mod issuer;
mod sign_in;

pub use issuer::Issuer;
use reqwest::RequestBuilder;
use serde::de::DeserializeOwned;
pub use sign_in::{Attempt, Profile, Provider};

use crate::body;

const ANSWER_BYTES: usize = 1 << 20;
const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(10);

/// The text names the step that failed, and never quotes a token or the issuer's answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the issuer's {0} did not answer")]
    Unavailable(&'static str),
    #[error("the issuer's {0} answered with status {1}")]
    Refused(&'static str, u16),
    #[error("the issuer's {0} gave an answer that is too large or malformed")]
    Malformed(&'static str),
    #[error("the issuer's discovery document {0}")]
    Discovery(&'static str),
    #[error("the token {0}")]
    Token(&'static str),
}

async fn json<T: DeserializeOwned>(
    endpoint: &'static str,
    request: RequestBuilder,
) -> Result<T, Error> {
    let request = request
        .header(http::header::ACCEPT, "application/json")
        .timeout(TIMEOUT);
    let response = request
        .send()
        .await
        .map_err(|_| Error::Unavailable(endpoint))?;
    if !response.status().is_success() {
        return Err(Error::Refused(endpoint, response.status().as_u16()));
    }
    let bytes = body::read(response, ANSWER_BYTES)
        .await
        .map_err(|_| Error::Malformed(endpoint))?;
    serde_json::from_slice(&bytes).map_err(|_| Error::Malformed(endpoint))
}
