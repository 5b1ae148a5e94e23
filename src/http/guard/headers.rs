//! Security headers. A route that has set one of them knows better.

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use http::{HeaderValue, header::*};

/// The app hashes uploads in WebAssembly, and shows images and their `info.json` from any IIIF host. The viewer
/// styles its elements inline.
const CONTENT_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self' 'unsafe-inline'; img-src 'self' https: http: data: blob:; connect-src 'self' https: http:; \
    worker-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub async fn add(State(https): State<bool>, request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    let always = [
        (CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (X_FRAME_OPTIONS, "DENY"),
        // Addresses hold one-time tokens and item ids, which are not for the hosts of imported images.
        (REFERRER_POLICY, "same-origin"),
    ];
    for (name, value) in always
        .into_iter()
        .chain(https.then_some((STRICT_TRANSPORT_SECURITY, "max-age=31536000")))
    {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}
