//! The `[http]` section.

use std::{net::IpAddr, str::FromStr};

use ipnet::IpNet;
use serde::Deserialize;
use url::Url;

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
        Self {
            trusted_proxies: vec![],
            cors_origins: vec![],
            requests_per_second: 200,
            sign_ins_per_minute: 120,
        }
    }
}

/// An address or a range.
#[derive(Clone, Debug)]
pub struct Network(pub IpNet);

impl FromStr for Network {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let network = text
            .parse()
            .or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network
            .map(Self)
            .map_err(|_| format!("{text:?} is not an address or a range such as 10.0.0.0/8"))
    }
}
