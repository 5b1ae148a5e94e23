//! What stands in front of every route: rate limits, CORS and security headers.

mod address;
mod cors;
mod headers;
mod rate;

use std::sync::Arc;

pub use address::ClientAddress;
use address::Network;
use axum::{Router, middleware::from_fn_with_state};
use serde::Deserialize;
use url::Url;

/// The `[http]` section.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Proxies whose `X-Forwarded-For` is believed.
    #[serde(deserialize_with = "scribe_remote::list::deserialize")]
    pub trusted_proxies: Vec<Network>,
    /// Origins whose pages may call the API with a key or token.
    #[serde(deserialize_with = "scribe_remote::list::deserialize")]
    pub cors_origins: Vec<Url>,
    /// For each client address, on each replica. 0 is no limit.
    pub requests_per_second: u32,
    /// The same for the routes under `/auth/`, which hash passwords and call providers for strangers.
    pub sign_ins_per_minute: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { trusted_proxies: vec![], cors_origins: vec![], requests_per_second: 200, sign_ins_per_minute: 120 }
    }
}

/// The result must be served with `ConnectInfo<SocketAddr>`.
pub fn protect(router: Router, settings: &Settings, public_url: &Url) -> Router {
    router
        .layer(from_fn_with_state(Arc::new(rate::Limits::new(settings)), rate::limit))
        .layer(from_fn_with_state(cors::Origins::new(&settings.cors_origins), cors::share))
        .layer(from_fn_with_state(public_url.scheme() == "https", headers::add))
}
