//! How often one address may ask.

use std::{
    net::SocketAddr,
    num::NonZeroU32,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use axum::{
    extract::{ConnectInfo, Request, State},
    middleware::Next,
    response::Response,
};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

use super::{ClientAddress, Settings, address::FORWARDED_FOR};
use crate::{error::ApiError, settings::http::Network};

/// At the default rate, a burst this long covers a grid of a few thousand thumbnails.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(20).unwrap();
const CHECKS_BETWEEN_SWEEPS: u32 = 1 << 14;

pub struct Limits {
    proxies: Vec<Network>,
    requests: Option<Limit>,
    sign_ins: Option<Limit>,
}

struct Limit {
    buckets: DefaultKeyedRateLimiter<ClientAddress>,
    checks: AtomicU32,
}

impl Limits {
    pub fn new(settings: &Settings) -> Self {
        let limit = |quota| Limit {
            buckets: RateLimiter::keyed(quota),
            checks: AtomicU32::new(1),
        };
        let bursty = |rate| Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        Self {
            proxies: settings.trusted_proxies.clone(),
            requests: NonZeroU32::new(settings.requests_per_second)
                .map(bursty)
                .map(limit),
            sign_ins: NonZeroU32::new(settings.sign_ins_per_minute)
                .map(Quota::per_minute)
                .map(limit),
        }
    }
}

impl Limit {
    fn check(&self, client: ClientAddress) -> Result<(), ApiError> {
        // Forgets the addresses whose buckets are full again, so that memory follows the recent clients.
        if self
            .checks
            .fetch_add(1, Ordering::Relaxed)
            .is_multiple_of(CHECKS_BETWEEN_SWEEPS)
        {
            self.buckets.retain_recent();
        }
        self.buckets.check_key(&client).map_err(|refusal| {
            let seconds = refusal.wait_time_from(self.buckets.clock().now()).as_secs() + 1;
            ApiError::resource_exhausted("too many requests from this address; wait and try again")
                .with_retry_after(Duration::from_secs(seconds))
        })
    }
}

pub async fn limit(
    State(limits): State<Arc<Limits>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let client = ClientAddress::of(peer.ip(), request.headers(), &limits.proxies);
    let local =
        peer.ip().to_canonical().is_loopback() && !request.headers().contains_key(FORWARDED_FOR);
    let limit = match request.uri().path() {
        path if path.starts_with("/auth/") => &limits.sign_ins,
        // Probes may share an address with clients, and a refused one would have the replica restarted.
        "/livez" | "/readyz" | "/healthz" => &None,
        _ if local => &None,
        _ => &limits.requests,
    };
    if let Some(limit) = limit {
        limit.check(client)?;
    }
    request.extensions_mut().insert(client);
    Ok(next.run(request).await)
}
