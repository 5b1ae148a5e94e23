//! Sends traces to an OpenTelemetry collector, as OTLP over HTTP in JSON.

use std::time::Duration;

use reqwest::Client;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::{SetupError, client};

const TIMEOUT: Duration = Duration::from_secs(5);

/// The `[traces]` settings.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TraceSettings {
    /// Without `/v1/traces`. `None` records no traces.
    pub url: Option<Url>,
    /// The whole value of that header.
    pub authorization: Option<SecretString>,
    /// The share of traces that are recorded, where no caller has decided.
    pub sample: f64,
}

impl Default for TraceSettings {
    fn default() -> Self {
        Self {
            url: None,
            authorization: None,
            sample: 1.0,
        }
    }
}

pub struct Collector {
    client: Client,
    url: Url,
    authorization: Option<SecretString>,
}

impl Collector {
    pub fn new(settings: &TraceSettings) -> Result<Option<Self>, SetupError> {
        let Some(url) = &settings.url else {
            return Ok(None);
        };
        client::check_base("traces.url", url)?;
        if !(0.0..=1.0).contains(&settings.sample) {
            return Err(SetupError::setting("traces.sample", "must be from 0 to 1"));
        }
        let (client, url) = (
            client::builder().timeout(TIMEOUT).build()?,
            client::below(url, "v1/traces"),
        );
        Ok(Some(Self {
            client,
            url,
            authorization: settings.authorization.clone(),
        }))
    }

    /// One try at an `ExportTraceServiceRequest`. The answer's body is never read.
    pub async fn export(&self, traces: &serde_json::Value) -> reqwest::Result<()> {
        let mut request = self.client.post(self.url.clone()).json(traces);
        if let Some(authorization) = &self.authorization {
            request = request.header(http::header::AUTHORIZATION, authorization.expose_secret());
        }
        request.send().await?.error_for_status().map(drop)
    }
}
