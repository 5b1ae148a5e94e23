//! What stands in front of every route: rate limits, CORS and security headers.

mod address;
mod cors;
mod headers;
mod rate;

use std::net::SocketAddr;

pub use address::ClientAddress;
use axum::{
    extract::{ConnectInfo, Request},
    middleware::Next,
    response::{IntoResponse, Response},
};
use url::Url;

use crate::{
    error::{ApiError, Reply},
    settings::http::Settings,
};

pub struct Guard {
    limits: rate::Limits,
    origins: cors::Origins,
    is_https: bool,
}

impl Guard {
    pub fn new(settings: &Settings, public_url: &Url) -> Self {
        Self {
            limits: rate::Limits::new(settings),
            origins: cors::Origins::new(&settings.cors_origins),
            is_https: public_url.scheme() == "https",
        }
    }

    /// Counts the request against its sender's limit.
    pub fn admit<B>(&self, peer: SocketAddr, request: &http::Request<B>) -> Reply<ClientAddress> {
        self.limits
            .admit(peer, request.uri().path(), request.headers())
    }

    pub async fn pass(&self, mut request: Request, next: Next) -> Response {
        let origin = self.origins.listed(request.headers());
        let mut response = if origin.is_some() && request.method() == http::Method::OPTIONS {
            cors::preflight()
        } else {
            let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
            let peer = peer.ok_or_else(ApiError::internal);
            match peer.and_then(|peer| self.admit(peer.0, &request)) {
                Ok(client) => {
                    request.extensions_mut().insert(client);
                    next.run(request).await
                }
                Err(refusal) => refusal.into_response(),
            }
        };
        self.origins.share(origin, response.headers_mut());
        headers::add(response.headers_mut(), self.is_https);
        response
    }
}
