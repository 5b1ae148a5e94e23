//! An issuer's endpoints and signing keys, fetched when first needed.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation, errors::ErrorKind, jwk::Jwk};
use serde::{Deserialize, de::DeserializeOwned};
use url::Url;

use super::{Error, json};
use crate::client::{self, SetupError};

/// A key that the issuer has withdrawn stops working within this time.
const FRESH: Duration = Duration::from_secs(300);
/// Keys are used this long if the issuer cannot be reached.
const USABLE: Duration = Duration::from_secs(3600);
/// Anyone can send a token with an unknown key id, so fetches are at least this far apart.
const PAUSE: Duration = Duration::from_secs(2);

pub struct Issuer {
    /// The `iss` claim, exactly.
    name: String,
    source: Source,
    pub(super) client: reqwest::Client,
    keys: Mutex<Option<Arc<Keys>>>,
    last_fetch: tokio::sync::Mutex<Option<Fetch>>,
}

enum Source {
    Discovery(Url),
    Keys(Url),
}

struct Fetch {
    ended: Instant,
    outcome: Result<Arc<Keys>, Error>,
}

struct Keys {
    fetched: Instant,
    keys: Vec<(Option<String>, DecodingKey)>,
}

#[derive(Deserialize)]
pub(super) struct Endpoints {
    issuer: String,
    jwks_uri: Url,
    pub authorization_endpoint: Option<Url>,
    pub token_endpoint: Option<Url>,
    pub userinfo_endpoint: Option<Url>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Issuer {
    /// Without `keys`, the issuer must be a URL with a discovery document below it. `setting` is for messages.
    pub fn new(setting: &str, name: &str, keys: Option<Url>) -> Result<Self, SetupError> {
        let source = match keys {
            Some(url) => Source::Keys(url),
            None => {
                let key = format!("{setting}.issuer");
                let url = name
                    .parse()
                    .map_err(|_| SetupError::setting(&key, "must be a URL"))?;
                client::check_base(&key, &url)?;
                Source::Discovery(client::below(&url, ".well-known/openid-configuration"))
            }
        };
        let client = client::builder().build()?;
        Ok(Self {
            name: name.to_owned(),
            source,
            client,
            keys: Mutex::default(),
            last_fetch: Default::default(),
        })
    }

    /// What a token says about itself, before anything is checked: enough to choose who checks it.
    pub fn unverified<T: DeserializeOwned>(token: &str) -> Option<T> {
        jsonwebtoken::dangerous::insecure_decode_claims(token).ok()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The claims of an RS256 token that this issuer signed for `audience`. Clocks may differ by a minute.
    pub async fn verify<T: DeserializeOwned>(
        &self,
        token: &str,
        audience: &str,
    ) -> Result<T, Error> {
        self.verify_with(&[Algorithm::RS256], token, audience).await
    }

    pub(super) async fn verify_with<T: DeserializeOwned>(
        &self,
        algorithms: &[Algorithm],
        token: &str,
        audience: &str,
    ) -> Result<T, Error> {
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| Error::Token("is malformed"))?;
        if !algorithms.contains(&header.alg) {
            return Err(Error::Token(
                "is signed with an algorithm that is not accepted; use RS256",
            ));
        }
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.name]);
        validation.set_audience(&[audience]);
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        validation.validate_nbf = true;

        let keys = self.keys_for(&header).await?;
        for key in keys.matching(&header) {
            let problem = match jsonwebtoken::decode(token, key, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(error) => match error.kind() {
                    ErrorKind::InvalidSignature => continue,
                    ErrorKind::ExpiredSignature => "has expired",
                    ErrorKind::ImmatureSignature => "is not valid yet",
                    ErrorKind::InvalidAudience => "is for another audience",
                    ErrorKind::InvalidIssuer => "is from another issuer",
                    _ => "lacks a required claim, or has a malformed one",
                },
            };
            return Err(Error::Token(problem));
        }
        Err(Error::Token("is not signed with one of the issuer's keys"))
    }

    pub(super) async fn endpoints(&self) -> Result<Endpoints, Error> {
        let Source::Discovery(url) = &self.source else {
            return Err(Error::Discovery("is not configured"));
        };
        let found: Endpoints = json("discovery document", self.client.get(url.clone())).await?;
        if found.issuer != self.name {
            return Err(Error::Discovery(
                "names another issuer; the setting must match it to the last slash",
            ));
        }
        let optional = [
            &found.authorization_endpoint,
            &found.token_endpoint,
            &found.userinfo_endpoint,
        ];
        let downgraded = |endpoint: &Url| !["https", url.scheme()].contains(&endpoint.scheme());
        if optional
            .into_iter()
            .flatten()
            .chain([&found.jwks_uri])
            .any(downgraded)
        {
            return Err(Error::Discovery("names an endpoint without HTTPS"));
        }
        Ok(found)
    }

    async fn keys_for(&self, header: &Header) -> Result<Arc<Keys>, Error> {
        let held = self.keys.lock().expect("no holder panics").clone();
        let held = held.filter(|keys| {
            keys.fetched.elapsed() < USABLE && keys.matching(header).next().is_some()
        });
        let mut last = match &held {
            Some(keys) if keys.fetched.elapsed() < FRESH => return Ok(keys.clone()),
            // One caller refreshes. The others do not queue behind an issuer that hangs.
            Some(keys) => match self.last_fetch.try_lock() {
                Ok(last) => last,
                Err(_) => return Ok(keys.clone()),
            },
            None => self.last_fetch.lock().await,
        };
        let outcome = match last.as_ref().filter(|fetch| fetch.ended.elapsed() < PAUSE) {
            Some(recent) => recent.outcome.clone(),
            None => {
                let outcome = self.fetch_keys().await;
                match &outcome {
                    Ok(keys) => *self.keys.lock().expect("no holder panics") = Some(keys.clone()),
                    Err(error) => {
                        tracing::warn!(issuer = self.name, %error, "could not fetch signing keys")
                    }
                }
                last.insert(Fetch {
                    ended: Instant::now(),
                    outcome,
                })
                .outcome
                .clone()
            }
        };
        outcome.or_else(|error| held.ok_or(error))
    }

    async fn fetch_keys(&self) -> Result<Arc<Keys>, Error> {
        #[derive(Deserialize)]
        struct Set {
            keys: Vec<serde_json::Value>,
        }
        let url = match &self.source {
            Source::Keys(url) => url.clone(),
            Source::Discovery(_) => self.endpoints().await?.jwks_uri,
        };
        let set: Set = json("key set", self.client.get(url)).await?;
        // A set may also hold encryption keys, and kinds that are unknown here.
        let keys = set
            .keys
            .into_iter()
            .filter(|key| key["use"] != "enc")
            .filter_map(|key| {
                let key: Jwk = serde_json::from_value(key).ok()?;
                Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?))
            });
        Ok(Arc::new(Keys {
            fetched: Instant::now(),
            keys: keys.collect(),
        }))
    }
}

impl Keys {
    fn matching<'a>(&'a self, header: &'a Header) -> impl Iterator<Item = &'a DecodingKey> {
        let named = self
            .keys
            .iter()
            .filter(|(id, _)| header.kid.is_none() || *id == header.kid);
        named
            .map(|(_, key)| key)
            .filter(|key| key.family().algorithms().contains(&header.alg))
    }
}
