//! One provider, as the operator's settings describe it.

use std::{num::NonZero, sync::atomic::AtomicBool, time::Duration};

use dashmap::DashMap;
use reqwest::Client;
use scribe_domain::{Failure, Thinking};
use scribe_weights::{MODELS, PPOCR};
use secrecy::SecretString;
use tokio::sync::{Semaphore, watch};
use url::Url;

use super::{
    CallError, Caller, ProviderSettings,
    identity_token::IdentityTokens,
    vendors::{VENDORS, Vendor},
};
use crate::{SetupError, client};

/// The id of the embedded worker as the provider of Tesseract, and the name of that model.
pub const EMBEDDED: &str = "tesseract";
/// Its id as the provider of the models that have weights.
pub(super) const NEURAL: &str = "scribe";

const WORKER_TIMEOUT: Duration = Duration::from_secs(300);
const VENDOR_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a call waits for the embedded worker to start, or to start again.
const RESTART_WAIT: Duration = Duration::from_secs(15);

/// Where the embedded worker listens since its last start.
#[derive(Clone, Debug)]
pub struct WorkerEndpoint {
    pub url: Url,
    pub token: SecretString,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Vendor(&'static dyn Vendor),
    /// Any worker of the `htr` protocol.
    Htr,
    /// `scribe worker`, which has two more routes.
    Scribe,
}

enum Access {
    Embedded(watch::Receiver<Option<WorkerEndpoint>>),
    Key {
        url: Url,
        operators: Option<SecretString>,
        required: bool,
    },
    Identity {
        url: Url,
        tokens: IdentityTokens,
    },
}

pub(super) struct Provider {
    pub id: String,
    pub label: String,
    pub kind: Kind,
    pub in_house: bool,
    pub models: Vec<String>,
    pub temperature_models: Vec<String>,
    pub segmenters: Vec<String>,
    pub concurrency: usize,
    pub timeout: Duration,
    pub max_output_tokens: Option<u32>,
    /// Which of the ways to put a question a model last took.
    pub ways: DashMap<(String, Thinking), usize>,
    /// The worker was found to have no route for one line.
    pub reads_only_pages: AtomicBool,
    pub slots: Semaphore,
    access: Access,
}

impl Provider {
    pub fn embedded(endpoint: watch::Receiver<Option<WorkerEndpoint>>) -> [Self; 2] {
        let provider = |id: &str, label: &str, segmenter: &str, models: &[&str]| {
            let settings = ProviderSettings {
                label: Some(label.into()),
                in_house: true,
                models: models.iter().map(ToString::to_string).collect(),
                segmenters: vec![segmenter.into()],
                concurrency: std::thread::available_parallelism()
                    .ok()
                    .and_then(|cores| cores.try_into().ok()),
                ..ProviderSettings::default()
            };
            Self::new(
                id.into(),
                Kind::Scribe,
                Access::Embedded(endpoint.clone()),
                settings,
            )
        };
        [
            provider(EMBEDDED, "Tesseract", EMBEDDED, &[EMBEDDED]),
            provider(
                NEURAL,
                "Scribe",
                PPOCR.name,
                &MODELS.map(|model| model.name),
            ),
        ]
    }

    pub fn is_embedded(&self) -> bool {
        matches!(self.access, Access::Embedded(_))
    }

    pub fn configured(id: String, settings: ProviderSettings) -> Result<Self, SetupError> {
        let wrong =
            |key: &str, problem: &str| SetupError::setting(format!("providers.{id}{key}"), problem);
        if !is_name(&id, 64, "_-") || id.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(wrong(
                "",
                "needs an id of lower-case letters, digits, _ and -, that starts with a letter",
            ));
        }
        let vendors = VENDORS
            .iter()
            .map(|&(name, vendor)| (name, Kind::Vendor(vendor)));
        let kinds: Vec<_> = vendors
            .chain([("htr", Kind::Htr), ("scribe", Kind::Scribe)])
            .collect();
        let Some(&(_, kind)) = kinds
            .iter()
            .find(|(name, _)| *name == settings.kind.as_deref().unwrap_or(&id))
        else {
            let names: Vec<_> = kinds.iter().map(|(name, _)| *name).collect();
            return Err(wrong(
                ".kind",
                &format!("must be one of {}", names.join(", ")),
            ));
        };
        let url = settings
            .url
            .clone()
            .ok_or_else(|| wrong(".url", "is required"))?;
        client::check_base(&format!("providers.{id}.url"), &url)?;
        if settings.models.is_empty() && settings.segmenters.is_empty() {
            return Err(wrong(".models", "must name at least one model"));
        }
        if settings
            .temperature_models
            .iter()
            .any(|model| !settings.models.contains(model))
        {
            return Err(wrong(
                ".temperature_models",
                "names a model that is not in models",
            ));
        }
        if settings
            .segmenters
            .iter()
            .any(|name| !is_name(name, 255, "._:+-"))
        {
            return Err(wrong(
                ".segmenters",
                "takes names of lower-case letters, digits and . _ : + -",
            ));
        }
        match kind {
            Kind::Vendor(_) if !settings.segmenters.is_empty() => {
                return Err(wrong(".segmenters", "is for workers"));
            }
            Kind::Htr | Kind::Scribe if !settings.temperature_models.is_empty() => {
                return Err(wrong(".temperature_models", "is not for workers"));
            }
            _ => {}
        }
        let access = match (
            settings.token_url.clone(),
            &settings.audience,
            settings.api_key.clone(),
        ) {
            (None, None, operators) => {
                let by_default = matches!(kind, Kind::Vendor(vendor) if vendor.needs_key());
                Access::Key {
                    url,
                    operators,
                    required: settings.requires_key.unwrap_or(by_default),
                }
            }
            (Some(token_url), Some(audience), None) => Access::Identity {
                url,
                tokens: IdentityTokens::new(token_url, audience),
            },
            _ => {
                return Err(wrong(
                    ".token_url",
                    "goes together with audience, and without api_key",
                ));
            }
        };
        Ok(Self::new(id, kind, access, settings))
    }

    fn new(id: String, kind: Kind, access: Access, settings: ProviderSettings) -> Self {
        let concurrency = settings.concurrency.map_or(4, |calls| calls.get().into());
        let (label, timeout) = match kind {
            Kind::Vendor(vendor) if vendor.label().eq_ignore_ascii_case(&id) => {
                (vendor.label(), VENDOR_TIMEOUT)
            }
            Kind::Vendor(_) => (id.as_str(), VENDOR_TIMEOUT),
            Kind::Htr | Kind::Scribe => (id.as_str(), WORKER_TIMEOUT),
        };
        Self {
            label: settings.label.unwrap_or_else(|| label.to_owned()),
            id,
            kind,
            in_house: settings.in_house,
            models: settings.models,
            temperature_models: settings.temperature_models,
            segmenters: settings.segmenters,
            concurrency,
            timeout: settings.timeout.unwrap_or(timeout),
            max_output_tokens: settings.max_output_tokens.map(NonZero::get),
            ways: DashMap::new(),
            reads_only_pages: AtomicBool::new(false),
            slots: Semaphore::new(concurrency),
            access,
        }
    }

    /// The listed model of this name, or the default for an empty name.
    pub fn model(&self, name: &str) -> Option<&str> {
        self.models
            .iter()
            .map(String::as_str)
            .find(|model| name.is_empty() || *model == name)
    }

    pub fn vendor(&self) -> Option<&'static dyn Vendor> {
        if let Kind::Vendor(vendor) = self.kind {
            Some(vendor)
        } else {
            None
        }
    }

    pub fn takes_temperature(&self, model: &str) -> bool {
        self.temperature_models.iter().any(|listed| listed == model)
    }

    pub fn takes_secret(&self) -> bool {
        matches!(self.access, Access::Key { .. })
    }

    pub fn needs_secret(&self) -> bool {
        matches!(
            self.access,
            Access::Key {
                operators: None,
                required: true,
                ..
            }
        )
    }

    /// Where to send a request now, and with which credential.
    pub async fn endpoint(
        &self,
        client: &Client,
        caller: &Caller,
    ) -> Result<(Url, Option<SecretString>), CallError> {
        match &self.access {
            Access::Embedded(endpoint) => {
                let mut endpoint = endpoint.clone();
                let started =
                    tokio::time::timeout(RESTART_WAIT, endpoint.wait_for(Option::is_some)).await;
                let started = started.ok().and_then(|started| started.ok()?.clone());
                started
                    .map(|worker| (worker.url, Some(worker.token)))
                    .ok_or_else(CallError::unreachable)
            }
            Access::Key {
                url,
                operators,
                required,
            } => match caller.secrets.get(&self.id).or(operators.as_ref()) {
                None if *required => Err(Failure::MissingCredential.into()),
                key => Ok((url.clone(), key.cloned())),
            },
            Access::Identity { url, tokens } => Ok((url.clone(), Some(tokens.get(client).await?))),
        }
    }

    pub async fn credential_was_refused(&self) {
        if let Access::Identity { tokens, .. } = &self.access {
            tokens.forget().await;
        }
    }
}

/// The shape that the API gives to the ids of providers and segmenters.
fn is_name(name: &str, longest: usize, marks: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() <= longest
        && name.starts_with(plain)
        && name.chars().all(|c| plain(c) || marks.contains(c))
}
