//! Downloads from addresses that users supply: bounded, polite, without credentials, and never into a private network.

mod error;
pub(crate) mod guard;

use std::{num::NonZeroU16, sync::Arc, time::Duration};

use bytes::Bytes;
use dashmap::DashMap;
pub use error::{FetchError, FetchFault};
use guard::{Guard, SystemLookup};
use http::header::{ACCEPT, LOCATION};
use scribe_domain::network::{UrlPolicy, UrlRefusal};
use serde::Deserialize;
use tokio::time::{Instant, sleep_until, timeout_at};
use url::{Origin, Url};

pub use crate::body::ByteBudget;
use crate::{SetupError, body, client, gates::Gates};

/// How often one address is asked when it keeps answering with `Retry-After`.
const ASKS: usize = 3;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FetchSettings {
    /// Exact origins in private networks that sources and webhook targets may use. Every workspace can then read
    /// whatever they serve.
    #[serde(deserialize_with = "crate::list::deserialize")]
    pub allow_origins: Vec<Url>,
    /// For one download, with its redirects and waits.
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    pub max_redirects: u8,
    /// Requests in flight to one origin, from one process.
    pub per_host: NonZeroU16,
}

impl Default for FetchSettings {
    fn default() -> Self {
        let per_host = const { NonZeroU16::new(4).unwrap() };
        Self {
            allow_origins: Vec::new(),
            timeout: Duration::from_secs(90),
            max_redirects: 5,
            per_host,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Download<'a> {
    /// In bytes, after decompression.
    pub limit: usize,
    /// The `Accept` header.
    pub accept: &'static str,
    pub budget: Option<&'a ByteBudget>,
}

#[derive(Debug)]
pub struct Fetched {
    /// Where the redirects ended.
    pub url: Url,
    pub bytes: Bytes,
}

#[derive(Clone)]
pub struct Fetcher {
    pub(crate) guard: Arc<Guard>,
    hosts: Arc<Gates<Origin>>,
    /// Hosts that asked to be left alone: until when, and with which status.
    resting: Arc<DashMap<Origin, (Instant, u16)>>,
    timeout: Duration,
    max_redirects: u8,
}

enum Hop {
    Body(Bytes),
    Redirect(String),
}

impl Fetcher {
    pub fn new(settings: &FetchSettings) -> Result<Self, SetupError> {
        Self::build(settings, None)
    }

    /// For the service at `public_url`, whose own uploads no item may point at.
    pub fn for_service(settings: &FetchSettings, public_url: &Url) -> Result<Self, SetupError> {
        Self::build(settings, Some(public_url))
    }

    fn build(settings: &FetchSettings, public_url: Option<&Url>) -> Result<Self, SetupError> {
        for origin in &settings.allow_origins {
            client::check_base("fetch.allow_origins", origin)?;
            if origin.path() != "/" {
                return Err(SetupError::setting(
                    "fetch.allow_origins",
                    "allows whole origins; remove the path",
                ));
            }
        }
        let policy = UrlPolicy::new(settings.allow_origins.clone(), public_url);
        Ok(Self {
            guard: Arc::new(Guard::new(policy, Arc::new(SystemLookup))?),
            hosts: Arc::new(Gates::new(settings.per_host)),
            resting: Arc::default(),
            timeout: settings.timeout,
            max_redirects: settings.max_redirects,
        })
    }

    pub fn policy(&self) -> &UrlPolicy {
        &self.guard.policy
    }

    pub async fn get(&self, url: &str, download: Download<'_>) -> Result<Fetched, FetchError> {
        let url = self.policy().check(url).map_err(FetchError::Address)?;
        let deadline = Instant::now() + self.timeout;
        timeout_at(deadline, self.follow(url, download, deadline))
            .await
            .map_err(|_| FetchError::TooSlow)?
    }

    async fn follow(
        &self,
        mut url: Url,
        download: Download<'_>,
        deadline: Instant,
    ) -> Result<Fetched, FetchError> {
        for redirects in 0..=self.max_redirects {
            match self.visit(&url, download, deadline).await {
                Ok(Hop::Body(bytes)) => return Ok(Fetched { url, bytes }),
                Ok(Hop::Redirect(location)) => {
                    let next = url
                        .join(&location)
                        .map_err(|_| FetchError::Redirect(UrlRefusal::NotHttp))?;
                    url = self
                        .policy()
                        .check(next.as_str())
                        .map_err(FetchError::Redirect)?;
                }
                Err(FetchError::Address(refusal)) if redirects > 0 => {
                    return Err(FetchError::Redirect(refusal));
                }
                Err(error) => return Err(error),
            }
        }
        Err(FetchError::TooManyRedirects(self.max_redirects))
    }

    async fn visit(
        &self,
        url: &Url,
        download: Download<'_>,
        deadline: Instant,
    ) -> Result<Hop, FetchError> {
        let _place = self.hosts.enter(url.origin()).await;
        let mut asks = 0;
        loop {
            self.let_rest(&url.origin(), deadline).await?;
            asks += 1;
            match self.ask(url, download).await {
                Err(
                    busy @ FetchError::Busy {
                        status,
                        retry_after: Some(pause),
                    },
                ) => {
                    let now = Instant::now();
                    self.resting.retain(|_, (until, _)| *until > now);
                    self.resting.insert(url.origin(), (now + pause, status));
                    if asks == ASKS {
                        return Err(busy);
                    }
                }
                outcome => return outcome,
            }
        }
    }

    /// Waits out a host's `Retry-After`, or passes it to the caller when it ends after the deadline.
    async fn let_rest(&self, origin: &Origin, deadline: Instant) -> Result<(), FetchError> {
        let Some((until, status)) = self.resting.get(origin).map(|rest| *rest) else {
            return Ok(());
        };
        if until >= deadline {
            return Err(FetchError::Busy {
                status,
                retry_after: Some(until - Instant::now()),
            });
        }
        sleep_until(until).await;
        Ok(())
    }

    async fn ask(&self, url: &Url, download: Download<'_>) -> Result<Hop, FetchError> {
        let request = self
            .guard
            .client(url)
            .get(url.clone())
            .header(ACCEPT, download.accept);
        let response = request
            .send()
            .await
            .map_err(|error| FetchError::of_transport(&error))?;
        match (response.status().as_u16(), response.headers().get(LOCATION)) {
            (200 | 203, _) => body::read_within(response, download.limit, download.budget)
                .await
                .map(Hop::Body)
                .map_err(|error| FetchError::of_body(error, download.limit)),
            (301..=303 | 307 | 308, Some(to)) => {
                Ok(Hop::Redirect(String::from_utf8_lossy(to.as_bytes()).into()))
            }
            (status @ (408 | 429 | 500..), _) => Err(FetchError::Busy {
                status,
                retry_after: client::retry_after(response.headers()),
            }),
            (status, _) => Err(FetchError::Refused(status)),
        }
    }
}
