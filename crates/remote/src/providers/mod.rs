//! The registry of segmenters and transcribers.
//!
//! The operator's settings alone choose models, origins, audiences, retries and concurrency. A workspace brings only
//! names from the [`Catalog`], and its own secrets.

mod answer_form;
mod call;
mod catalog;
mod dial;
mod identity_token;
mod learning;
mod matching;
mod prose;
mod provider;
mod question;
mod read;
mod request;
mod settings;
mod vendors;
mod weights;
mod whole_page;

use std::collections::{BTreeMap, HashSet};

pub use call::{CallAudit, CallError, Caller, Tokens};
pub use catalog::{Catalog, ChoiceError, ModelEntry, ProviderEntry};
use provider::Provider;
pub use provider::{EMBEDDED, WorkerEndpoint};
pub use read::LineOutcome;
use scribe_domain::{InHouseModels, ModelChoice, RetryPolicy, WorkspaceId};
use scribe_weights::Folder;
pub use settings::{ProviderSettings, ReadingSettings};
use tokio::sync::{Semaphore, watch};

use crate::{SetupError, client, gates::Gates};

pub struct Registry {
    /// [`EMBEDDED`] comes first, since the first segmenter is the default.
    providers: Vec<Provider>,
    in_house: InHouseModels,
    client: reqwest::Client,
    retry: RetryPolicy,
    slots: Semaphore,
    workspaces: Gates<WorkspaceId>,
    /// Where the embedded worker looks for them.
    weights: Option<Folder>,
}

#[derive(Clone, Copy)]
struct Call<'a> {
    registry: &'a Registry,
    provider: &'a Provider,
    caller: &'a Caller,
    choice: &'a ModelChoice,
    model: &'a str,
}

impl Registry {
    /// A provider that is configured under one of the embedded worker's ids takes its place there.
    pub fn new(
        reading: ReadingSettings,
        configured: BTreeMap<String, ProviderSettings>,
        embedded: Option<watch::Receiver<Option<WorkerEndpoint>>>,
    ) -> Result<Self, SetupError> {
        let embedded = embedded.into_iter().flat_map(Provider::embedded);
        let embedded: Vec<_> = embedded
            .filter(|provider| !configured.contains_key(&provider.id))
            .collect();
        let configured = configured
            .into_iter()
            .map(|(id, settings)| Provider::configured(id, settings));
        let mut providers = embedded
            .into_iter()
            .map(Ok)
            .chain(configured)
            .collect::<Result<Vec<_>, _>>()?;
        providers.sort_by_key(|provider| provider.id != EMBEDDED);
        let mut names = HashSet::new();
        for provider in &providers {
            if let Some(name) = provider.segmenters.iter().find(|&name| !names.insert(name)) {
                let key = format!("providers.{}.segmenters", provider.id);
                return Err(SetupError::setting(
                    key,
                    format!("names {name:?}, which is already taken"),
                ));
            }
        }
        let own = || providers.iter().filter(|provider| provider.in_house);
        Ok(Self {
            in_house: InHouseModels {
                providers: own().map(|provider| provider.id.clone()).collect(),
                segmenters: own()
                    .flat_map(|provider| provider.segmenters.clone())
                    .collect(),
            },
            providers,
            client: client::builder().build()?,
            retry: RetryPolicy {
                max_attempts: reading.tries.get(),
                first_delay: reading.retry_delay,
                max_delay: reading.max_retry_delay,
            },
            slots: Semaphore::new(reading.concurrency.get().into()),
            workspaces: Gates::new(reading.workspace_concurrency),
            weights: None,
        })
    }

    /// The providers whose secrets a [`Caller`] with this choice may need.
    pub fn secret_names(&self, choice: &ModelChoice) -> Vec<&str> {
        let used = |provider: &&Provider| {
            provider.id == choice.transcription_provider
                || provider.segmenters.contains(&choice.segmentation_model)
        };
        self.providers
            .iter()
            .filter(used)
            .filter(|it| it.takes_secret())
            .map(|it| it.id.as_str())
            .collect()
    }

    pub fn in_house(&self) -> &InHouseModels {
        &self.in_house
    }

    /// The model that will transcribe, with an empty name replaced by the provider's default.
    pub fn transcription_model(&self, choice: &ModelChoice) -> Option<&str> {
        self.provider(&choice.transcription_provider)?
            .model(&choice.transcription_model)
    }

    /// Whether one engine does both steps, so that the text which comes with its layout need not be read again.
    pub fn reuses_text(&self, choice: &ModelChoice) -> bool {
        self.segmenter(&choice.segmentation_model)
            .is_some_and(|provider| provider.id == choice.transcription_provider)
            && self.transcription_model(choice) == Some(&choice.segmentation_model)
    }

    fn provider(&self, id: &str) -> Option<&Provider> {
        self.providers.iter().find(|provider| provider.id == id)
    }

    fn segmenter(&self, name: &str) -> Option<&Provider> {
        self.providers
            .iter()
            .find(|provider| provider.segmenters.iter().any(|listed| listed == name))
    }

    fn segmenting<'a>(&'a self, caller: &'a Caller, choice: &'a ModelChoice) -> Option<Call<'a>> {
        let model = &choice.segmentation_model;
        Some(Call {
            registry: self,
            provider: self.segmenter(model)?,
            caller,
            choice,
            model,
        })
    }

    fn transcribing<'a>(&'a self, caller: &'a Caller, choice: &'a ModelChoice) -> Option<Call<'a>> {
        let (provider, model) = (
            self.provider(&choice.transcription_provider)?,
            self.transcription_model(choice)?,
        );
        Some(Call {
            registry: self,
            provider,
            caller,
            choice,
            model,
        })
    }
}
