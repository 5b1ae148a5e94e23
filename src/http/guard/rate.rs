//! How often one address may ask.

use std::{
    net::SocketAddr,
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use http::HeaderMap;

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

    pub fn admit(
        &self,
        peer: SocketAddr,
        path: &str,
        headers: &HeaderMap,
    ) -> Result<ClientAddress, ApiError> {
        let client = ClientAddress::of(peer.ip(), headers, &self.proxies);
        let local = peer.ip().to_canonical().is_loopback() && !headers.contains_key(FORWARDED_FOR);
        let limit = match path {
            path if path.starts_with("/auth/") => &self.sign_ins,
            // Probes may share an address with clients, and a refused one would have the replica restarted.
            "/livez" | "/readyz" | "/healthz" => &None,
            _ if local => &None,
            _ => &self.requests,
        };
        if let Some(limit) = limit {
            limit.check(client)?;
        }
        Ok(client)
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
