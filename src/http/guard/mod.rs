//! What stands in front of every route: rate limits, CORS and security headers.

mod address;
mod cors;
mod headers;
mod rate;

use std::sync::Arc;

pub use address::ClientAddress;
use axum::{Router, middleware::from_fn_with_state};
use url::Url;

use crate::settings::http::Settings;

/// The result must be served with `ConnectInfo<SocketAddr>`.
pub fn protect(router: Router, settings: &Settings, public_url: &Url) -> Router {
    router
        .layer(from_fn_with_state(
            Arc::new(rate::Limits::new(settings)),
            rate::limit,
        ))
        .layer(from_fn_with_state(
            cors::Origins::new(&settings.cors_origins),
            cors::share,
        ))
        .layer(from_fn_with_state(
            public_url.scheme() == "https",
            headers::add,
        ))
}
