//! Lets pages on listed origins call the API. They use keys and tokens: credentials are never allowed.
//!
//! Published resources are open to every origin and say so themselves, which a blanket CORS layer would overwrite.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::{IntoResponse, Response},
};
use http::{HeaderValue, Method, StatusCode, header::*};
use url::Url;

const REQUEST_HEADERS: &str = "authorization, connect-accept-encoding, connect-content-encoding, \
    connect-protocol-version, connect-timeout-ms, content-encoding, content-type, grpc-timeout, if-none-match, \
    last-event-id, x-grpc-web, x-scribe-api-key, x-scribe-workspace-id, x-user-agent";
const RESPONSE_HEADERS: &str =
    "content-disposition, etag, grpc-message, grpc-status, retry-after, x-request-id";

#[derive(Clone)]
pub struct Origins(Arc<[String]>);

impl Origins {
    pub fn new(urls: &[Url]) -> Self {
        // An opaque origin is spelled "null", as is that of every sandboxed page.
        let origins = urls.iter().map(Url::origin).filter(url::Origin::is_tuple);
        Self(origins.map(|origin| origin.ascii_serialization()).collect())
    }
}

pub async fn share(
    State(Origins(origins)): State<Origins>,
    request: Request,
    next: Next,
) -> Response {
    if origins.is_empty() {
        return next.run(request).await;
    }
    let listed = request
        .headers()
        .get(ORIGIN)
        .filter(|origin| origins.iter().any(|listed| listed == *origin))
        .cloned();
    let mut response = if listed.is_some() && request.method() == Method::OPTIONS {
        let allowed = [
            (ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD, POST, PUT"),
            (ACCESS_CONTROL_ALLOW_HEADERS, REQUEST_HEADERS),
            (ACCESS_CONTROL_MAX_AGE, "7200"),
        ];
        (StatusCode::NO_CONTENT, allowed).into_response()
    } else {
        next.run(request).await
    };

    let headers = response.headers_mut();
    if !headers.contains_key(ACCESS_CONTROL_ALLOW_ORIGIN) {
        headers.append(VARY, HeaderValue::from_static("origin"));
        if let Some(origin) = listed {
            headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            headers.insert(
                ACCESS_CONTROL_EXPOSE_HEADERS,
                HeaderValue::from_static(RESPONSE_HEADERS),
            );
        }
    }
    response
}
