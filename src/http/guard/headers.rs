//! Security headers. A route that has set one of them knows better.

use http::{HeaderMap, HeaderValue, header::*};

/// The app hashes uploads in WebAssembly, and shows images and their `info.json` from any IIIF host. The viewer
/// styles its elements inline.
const CONTENT_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self' 'unsafe-inline'; img-src 'self' https: http: data: blob:; connect-src 'self' https: http:; \
    worker-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Checked once, when they are compiled.
static ALWAYS: [(HeaderName, HeaderValue); 4] = [
    (
        CONTENT_SECURITY_POLICY,
        HeaderValue::from_static(CONTENT_POLICY),
    ),
    (X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    (X_FRAME_OPTIONS, HeaderValue::from_static("DENY")),
    // Addresses hold one-time tokens and item ids, which are not for the hosts of imported images.
    (REFERRER_POLICY, HeaderValue::from_static("same-origin")),
];
static OVER_HTTPS: (HeaderName, HeaderValue) = (
    STRICT_TRANSPORT_SECURITY,
    HeaderValue::from_static("max-age=31536000"),
);

pub fn add(response: &mut HeaderMap, is_https: bool) {
    for (name, value) in ALWAYS.iter().chain(is_https.then_some(&OVER_HTTPS)) {
        response.entry(name).or_insert_with(|| value.clone());
    }
}
