use std::{
    num::{NonZeroU16, NonZeroU32},
    time::Duration,
};

use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

/// What holds for calls to every provider.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadingSettings {
    /// Calls in flight from one process.
    pub concurrency: NonZeroU16,
    /// How many of those one workspace may hold.
    pub workspace_concurrency: NonZeroU16,
    /// How often one call is tried when its failure may pass. A job's own attempts come on top.
    pub tries: NonZeroU32,
    /// The first pause between tries. It doubles.
    #[serde(with = "humantime_serde")]
    pub retry_delay: Duration,
    /// The longest such pause. A longer `Retry-After` ends the call, and its job waits instead.
    #[serde(with = "humantime_serde")]
    pub max_retry_delay: Duration,
}

impl Default for ReadingSettings {
    fn default() -> Self {
        Self {
            concurrency: const { NonZeroU16::new(64).unwrap() },
            workspace_concurrency: const { NonZeroU16::new(16).unwrap() },
            tries: const { NonZeroU32::new(3).unwrap() },
            retry_delay: Duration::from_millis(500),
            max_retry_delay: Duration::from_secs(30),
        }
    }
}

/// One provider. Its key in the settings is the id that contexts and secrets name it by.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderSettings {
    /// A vendor's adapter, `htr` for any worker of that protocol, or `scribe` for `scribe worker`. By default, the id.
    pub kind: Option<String>,
    /// The name that people see.
    pub label: Option<String>,
    /// The origin, with any path that comes before the provider's routes. It has no default.
    pub url: Option<Url>,
    /// The models that transcribe. The first is the default.
    #[serde(deserialize_with = "crate::list::deserialize")]
    pub models: Vec<String>,
    /// Those of `models` that are sent a context's temperature. Some models refuse a request that has one.
    #[serde(deserialize_with = "crate::list::deserialize")]
    pub temperature_models: Vec<String>,
    /// A worker's models that find lines. Each name may belong to one provider.
    #[serde(deserialize_with = "crate::list::deserialize")]
    pub segmenters: Vec<String>,
    /// The operator's own key or token. Every workspace without a secret of its own uses it, at the operator's cost.
    pub api_key: Option<SecretString>,
    /// Whether a call needs a key at all. By default, hosted vendors do, and Ollama and workers do not.
    pub requires_key: Option<bool>,
    /// An endpoint that issues identity tokens, which then replace keys.
    pub token_url: Option<Url>,
    /// The audience of those tokens.
    pub audience: Option<String>,
    /// Whether the institution runs it itself, so that it may read withheld pages.
    pub in_house: bool,
    /// Calls in flight from one process. The default is 4.
    pub concurrency: Option<NonZeroU16>,
    /// For one try. The default is 2 minutes for a vendor, and 5 for a worker, which reads whole pages.
    #[serde(with = "humantime_serde")]
    pub timeout: Option<Duration>,
    /// For one line, with the model's thinking. The default is 4,096, and more for a context that asks for more thinking.
    pub max_output_tokens: Option<NonZeroU32>,
}
