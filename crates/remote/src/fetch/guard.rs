//! Keeps connections to users' addresses out of private networks.

use std::{error::Error, net::SocketAddr, sync::Arc};

use reqwest::{
    Client,
    dns::{Addrs, Name, Resolve, Resolving},
};
use scribe_domain::network::{UrlPolicy, UrlRefusal, is_public};
use url::Url;

use crate::{SetupError, client};

pub(crate) struct Guard {
    pub policy: UrlPolicy,
    public: Client,
    listed: Client,
}

impl Guard {
    pub fn new(policy: UrlPolicy, lookup: Arc<dyn Resolve>) -> Result<Self, SetupError> {
        let public = client::builder()
            .dns_resolver(PublicOnly(lookup.clone()))
            .build()?;
        let listed = if policy.lists_any() {
            client::builder().dns_resolver(lookup).build()?
        } else {
            public.clone()
        };
        Ok(Self {
            policy,
            public,
            listed,
        })
    }

    /// The client for a URL that has passed the policy. An address literal never reaches a resolver, so only the
    /// policy judges it.
    pub fn client(&self, url: &Url) -> &Client {
        if self.policy.lists(url) {
            &self.listed
        } else {
            &self.public
        }
    }
}

/// Whether the request failed because its host's name led into a private network.
pub(crate) fn was_private(error: &reqwest::Error) -> bool {
    std::iter::successors(error.source(), |&cause| cause.source())
        .any(|cause| cause.is::<UrlRefusal>())
}

pub(crate) struct SystemLookup;

impl Resolve for SystemLookup {
    fn resolve(&self, name: Name) -> Resolving {
        let host = (name.as_str().to_owned(), 0);
        Box::pin(async move { Ok(Box::new(tokio::net::lookup_host(host).await?) as Addrs) })
    }
}

/// The connection uses the very addresses that were judged, so a second answer from DNS cannot replace them.
struct PublicOnly(Arc<dyn Resolve>);

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        let found = self.0.resolve(name);
        Box::pin(async move {
            let public: Vec<SocketAddr> = found
                .await?
                .filter(|address| is_public(address.ip()))
                .collect();
            if public.is_empty() {
                return Err(UrlRefusal::Private.into());
            }
            Ok(Box::new(public.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use axum::{Router, routing::get};

    use super::*;

    struct Fixed(Vec<SocketAddr>);

    impl Resolve for Fixed {
        fn resolve(&self, _: Name) -> Resolving {
            let addresses = self.0.clone();
            Box::pin(async move { Ok(Box::new(addresses.into_iter()) as Addrs) })
        }
    }

    #[tokio::test]
    async fn a_name_that_resolves_to_a_private_address_is_dialled_only_when_its_origin_is_listed() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(
            axum::serve(listener, Router::new().route("/", get(async || "scan"))).into_future(),
        );
        let url = |name| Url::parse(&format!("http://{name}.test:{}/", address.port())).unwrap();
        let policy = UrlPolicy::new(vec![url("intranet")], None);
        let guard = Guard::new(policy, Arc::new(Fixed(vec![address]))).unwrap();
        let get = |name| guard.client(&url(name)).get(url(name)).send();

        assert_eq!(get("intranet").await.unwrap().status(), 200);
        assert!(was_private(&get("other").await.unwrap_err()));
    }

    #[tokio::test]
    async fn only_the_public_addresses_of_a_name_are_handed_on() {
        let [private, public] =
            ["10.0.0.1:0", "93.184.216.34:0"].map(|address| address.parse().unwrap());
        let found = PublicOnly(Arc::new(Fixed(vec![private, public])))
            .resolve("mixed.test".parse().unwrap())
            .await;
        assert_eq!(found.unwrap().collect::<Vec<_>>(), [public]);
    }
}
