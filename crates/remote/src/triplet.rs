//! Writes to Triplet's Presentation store.
//!
//! Every write is conditional. A mirror reads the [`Version`] first and the state to be mirrored after it, so that a
//! write which was delayed finds another version and changes nothing.

use std::time::Duration;

use bytes::Bytes;
use http::{
    HeaderValue, Method,
    header::{CONTENT_TYPE, ETAG, IF_MATCH, IF_NONE_MATCH},
};
use reqwest::{Client, RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::{SetupError, client};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TripletSettings {
    /// Where Scribe reaches Triplet, without `/presentation/v3`.
    pub url: Url,
    /// The bearer token that Triplet wants for writes.
    pub token: SecretString,
    /// Where browsers reach Triplet's Image API 3. By default `/iiif/3` under Scribe's public address, since only
    /// there does a browser send the cookie that a private image needs.
    pub image_api: Option<Url>,
    /// For one request.
    #[serde(default = "default_timeout", with = "humantime_serde")]
    pub timeout: Duration,
}

impl TripletSettings {
    pub fn image_api(&self, public_url: &Url) -> Url {
        self.image_api
            .clone()
            .unwrap_or_else(|| client::below(public_url, "iiif/3"))
    }
}

fn default_timeout() -> Duration {
    Duration::from_secs(20)
}

/// What Triplet held at a path when it was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Version {
    Absent,
    Tagged(HeaderValue),
    /// Triplet answers 500, and gives no tag, for what it stored under another public URL.
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Write {
    Applied,
    /// Another write came first. Read the version and the state again.
    Stale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TripletError {
    #[error("Triplet is unavailable")]
    Unavailable { retry_after: Option<Duration> },
    #[error("Triplet did not accept triplet.token")]
    Authentication,
    #[error("Triplet refused a resource's id; its public URL must be the same as Scribe's")]
    WrongPublicUrl,
    #[error("Triplet answered without an ETag; check triplet.url and any proxy before it")]
    NoTag,
    #[error("Triplet rejected the request with HTTP {0}")]
    Rejected(u16),
}

pub struct Triplet {
    client: Client,
    base: Url,
    token: SecretString,
    timeout: Duration,
}

impl Triplet {
    pub fn new(settings: &TripletSettings) -> Result<Self, SetupError> {
        client::check_base("triplet.url", &settings.url)?;
        // A proxy that compresses also weakens the ETag, and a weak tag never matches.
        let client = client::builder()
            .no_gzip()
            .timeout(settings.timeout)
            .build()?;
        Ok(Self {
            client,
            base: client::below(&settings.url, "presentation/v3"),
            token: settings.token.clone(),
            timeout: settings.timeout,
        })
    }

    /// How long after it began a run of four writes is taken to have landed or failed, even if it got no answer.
    pub fn settling_time(&self) -> Duration {
        self.timeout * 8
    }

    /// `path` is below `/presentation/v3/`, such as `item-image-7/manifest`.
    pub async fn version(&self, path: &str) -> Result<Version, TripletError> {
        let answer = send(self.request(Method::HEAD, path)).await?;
        match answer.status().as_u16() {
            200 => answer
                .headers()
                .get(ETAG)
                .cloned()
                .map(Version::Tagged)
                .ok_or(TripletError::NoTag),
            404 => Ok(Version::Absent),
            500 => Ok(Version::Unreadable),
            _ => Err(refusal(&answer)),
        }
    }

    pub async fn put(
        &self,
        path: &str,
        seen: &Version,
        json: Bytes,
    ) -> Result<Write, TripletError> {
        let request = self
            .request(Method::PUT, path)
            .header(CONTENT_TYPE, "application/ld+json")
            .body(json);
        write(match seen {
            Version::Absent => request.header(IF_NONE_MATCH, "*"),
            Version::Tagged(tag) => request.header(IF_MATCH, tag),
            // Replacing whatever is there could, if it came late, put back an older revision.
            Version::Unreadable => {
                let _gone = write(self.request(Method::DELETE, path).header(IF_MATCH, "*")).await?;
                request.header(IF_NONE_MATCH, "*")
            }
        })
        .await
    }

    pub async fn delete(&self, path: &str, seen: &Version) -> Result<Write, TripletError> {
        let tag = match seen {
            Version::Absent => return Ok(Write::Applied),
            Version::Tagged(tag) => tag.clone(),
            Version::Unreadable => HeaderValue::from_static("*"),
        };
        match write(self.request(Method::DELETE, path).header(IF_MATCH, tag)).await? {
            // Triplet answers 412 for a resource that is already gone, too.
            Write::Stale if self.version(path).await? == Version::Absent => Ok(Write::Applied),
            outcome => Ok(outcome),
        }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client
            .request(method, client::below(&self.base, path))
            .bearer_auth(self.token.expose_secret())
    }
}

async fn send(request: RequestBuilder) -> Result<Response, TripletError> {
    request
        .send()
        .await
        .map_err(|_| TripletError::Unavailable { retry_after: None })
}

async fn write(request: RequestBuilder) -> Result<Write, TripletError> {
    let answer = send(request).await?;
    match answer.status().as_u16() {
        200 | 201 | 204 => Ok(Write::Applied),
        412 => Ok(Write::Stale),
        _ => Err(refusal(&answer)),
    }
}

fn refusal(answer: &Response) -> TripletError {
    match answer.status().as_u16() {
        401 | 403 => TripletError::Authentication,
        409 => TripletError::WrongPublicUrl,
        408 | 429 | 500.. => TripletError::Unavailable {
            retry_after: client::retry_after(answer.headers()),
        },
        status => TripletError::Rejected(status),
    }
}
