//! Lets pages on listed origins call the API. They use keys and tokens: credentials are never allowed.
//!
//! Published resources are open to every origin and say so themselves, which a blanket CORS layer would overwrite.

use axum::response::{IntoResponse, Response};
use http::{HeaderMap, HeaderValue, StatusCode, header::*};
use url::Url;

const REQUEST_HEADERS: &str = "authorization, connect-accept-encoding, connect-content-encoding, \
    connect-protocol-version, connect-timeout-ms, content-encoding, content-type, grpc-timeout, if-none-match, \
    last-event-id, x-grpc-web, x-scribe-api-key, x-scribe-workspace-id, x-user-agent";
const RESPONSE_HEADERS: &str =
    "content-disposition, etag, grpc-message, grpc-status, retry-after, x-request-id";

pub struct Origins(Vec<String>);

impl Origins {
    pub fn new(urls: &[Url]) -> Self {
        // An opaque origin is spelled "null", as is that of every sandboxed page.
        let origins = urls.iter().map(Url::origin).filter(url::Origin::is_tuple);
        Self(origins.map(|origin| origin.ascii_serialization()).collect())
    }

    /// The request's origin, if it is one of these.
    pub fn listed(&self, request: &HeaderMap) -> Option<HeaderValue> {
        let origin = request.get(ORIGIN)?;
        (self.0.iter().any(|listed| listed == origin)).then(|| origin.clone())
    }

    pub fn share(&self, listed: Option<HeaderValue>, response: &mut HeaderMap) {
        if self.0.is_empty() || response.contains_key(ACCESS_CONTROL_ALLOW_ORIGIN) {
            return;
        }
        response.append(VARY, HeaderValue::from_static("origin"));
        if let Some(origin) = listed {
            response.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            response.insert(
                ACCESS_CONTROL_EXPOSE_HEADERS,
                HeaderValue::from_static(RESPONSE_HEADERS),
            );
        }
    }
}

pub fn preflight() -> Response {
    let allowed = [
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD, POST, PUT"),
        (ACCESS_CONTROL_ALLOW_HEADERS, REQUEST_HEADERS),
        (ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    (StatusCode::NO_CONTENT, allowed).into_response()
}
