//! Sends traces to an OpenTelemetry collector, as OTLP over HTTP in JSON.

use std::time::Duration;

use http::{HeaderMap, HeaderValue, header::AUTHORIZATION};
use opentelemetry::KeyValue;
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::{
    Resource,
    trace::{Sampler, SdkTracerProvider},
};
use reqwest::blocking::ClientBuilder;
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

impl TraceSettings {
    /// It sends from a thread of its own, so a collector that is slow or down costs spans, never a request's time.
    /// It must be made and shut down outside the async runtime.
    pub fn provider(&self) -> Result<Option<SdkTracerProvider>, SetupError> {
        let Some(url) = &self.url else {
            return Ok(None);
        };
        client::check_base("traces.url", url)?;
        if !(0.0..=1.0).contains(&self.sample) {
            return Err(SetupError::setting("traces.sample", "must be from 0 to 1"));
        }
        let client = ClientBuilder::from(client::builder())
            .default_headers(self.headers()?)
            .timeout(TIMEOUT)
            .build()?;
        let exporter = SpanExporter::builder()
            .with_http()
            .with_http_client(client)
            .with_protocol(Protocol::HttpJson)
            .with_endpoint(client::below(url, "v1/traces"))
            .with_timeout(TIMEOUT)
            .build()
            .map_err(|error| SetupError::setting("traces", format!("cannot be used: {error}")))?;
        let service = Resource::builder_empty()
            .with_service_name("scribe")
            .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
        let share = Sampler::TraceIdRatioBased(self.sample);
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter)
            .with_resource(service.build())
            .with_sampler(Sampler::ParentBased(Box::new(share)))
            // The lines of the log stay on this machine.
            .with_max_events_per_span(0);
        Ok(Some(provider.build()))
    }

    fn headers(&self) -> Result<HeaderMap, SetupError> {
        let Some(secret) = &self.authorization else {
            return Ok(HeaderMap::new());
        };
        let mut value = HeaderValue::from_str(secret.expose_secret())
            .map_err(|_| SetupError::setting("traces.authorization", "must fit a header"))?;
        value.set_sensitive(true);
        Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
    }
}
