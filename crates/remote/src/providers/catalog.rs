//! What a context may name. Nothing here shows an endpoint.

use std::time::Duration;

use scribe_document::htr::{self, route};
use scribe_domain::ModelChoice;
use scribe_weights::{Missing, Model};

use super::{
    Call, Caller, Registry,
    provider::{Kind, Provider},
    read::parse,
    request::Request,
};

/// How long a check waits for a worker to list its languages.
const LISTING_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub struct Catalog {
    /// The first is the default.
    pub segmenters: Vec<String>,
    pub providers: Vec<ProviderEntry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProviderEntry {
    pub id: String,
    pub label: String,
    /// The first is the default.
    pub models: Vec<ModelEntry>,
    /// A workspace must add a secret before it can use this provider.
    pub requires_api_key: bool,
    pub supports_system_prompt: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelEntry {
    pub id: String,
    pub supports_temperature: bool,
}

/// The text suits a user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ChoiceError {
    #[error("{field} {name:?} is not installed; choose from [{}]", known.join(", "))]
    Unknown {
        field: &'static str,
        name: String,
        known: Vec<String>,
    },
    #[error("this provider takes a temperature of at most {0}")]
    Temperature(f64),
    #[error("{}", htr::missing_language(.0))]
    Language(String),
    #[error("{model} does not read the language {code:?}; the context tesseract reads more")]
    Script { model: String, code: String },
    #[error("a hand is read by the model ppocr of Scribe's worker")]
    Hand,
    #[error(transparent)]
    Weights(#[from] Missing),
}

impl Registry {
    pub fn catalog(&self) -> Catalog {
        let entry = |provider: &Provider| ProviderEntry {
            id: provider.id.clone(),
            label: provider.label.clone(),
            models: (provider.models.iter())
                .map(|id| ModelEntry {
                    id: id.clone(),
                    supports_temperature: provider.takes_temperature(id),
                })
                .collect(),
            requires_api_key: provider.needs_secret(),
            supports_system_prompt: provider.vendor().is_some(),
        };
        Catalog {
            segmenters: self
                .providers
                .iter()
                .flat_map(|provider| provider.segmenters.clone())
                .collect(),
            providers: self
                .providers
                .iter()
                .filter(|provider| !provider.models.is_empty())
                .map(entry)
                .collect(),
        }
    }

    /// Whether the choice names what is installed. Languages pass when their worker cannot be asked.
    pub async fn check(&self, caller: &Caller, choice: &ModelChoice) -> Result<(), ChoiceError> {
        let unknown = |field, name: &str, known| ChoiceError::Unknown {
            field,
            name: name.to_owned(),
            known,
        };
        let segmenting = (self.segmenting(caller, choice)).ok_or_else(|| {
            unknown(
                "segmentation_model",
                &choice.segmentation_model,
                self.catalog().segmenters,
            )
        })?;
        let transcribing = self.transcribing(caller, choice).ok_or_else(|| {
            match self
                .provider(&choice.transcription_provider)
                .filter(|provider| !provider.models.is_empty())
            {
                Some(provider) => unknown(
                    "transcription_model",
                    &choice.transcription_model,
                    provider.models.clone(),
                ),
                None => {
                    let known = self
                        .catalog()
                        .providers
                        .into_iter()
                        .map(|provider| provider.id)
                        .collect();
                    unknown(
                        "transcription_provider",
                        &choice.transcription_provider,
                        known,
                    )
                }
            }
        })?;
        if let (Some(vendor), Some(temperature)) =
            (transcribing.provider.vendor(), choice.temperature)
            && temperature > vendor.max_temperature()
        {
            return Err(ChoiceError::Temperature(vendor.max_temperature()));
        }
        self.require_weights(choice)?;
        if choice.hand.is_some() {
            return transcribing
                .reads_hands()
                .then_some(())
                .ok_or(ChoiceError::Hand);
        }
        // PP-OCR finds lines in scripts that it cannot read.
        if !self.reuses_text(choice) && Model::named(segmenting.model).is_none() {
            segmenting.check_languages().await?;
        }
        transcribing.check_languages().await
    }
}

impl Call<'_> {
    async fn check_languages(&self) -> Result<(), ChoiceError> {
        if self.choice.languages.is_empty() || !matches!(self.provider.kind, Kind::Scribe) {
            return Ok(());
        }
        let listing = tokio::time::timeout(
            LISTING_WAIT,
            self.send(Request::Get {
                route: route::MODELS,
            }),
        )
        .await;
        let listing = listing
            .ok()
            .and_then(|body| parse::<htr::Catalog>(&body.ok()?).ok());
        let Some(model) = listing
            .into_iter()
            .flat_map(|it| it.models)
            .find(|model| model.name == self.model)
        else {
            return Ok(());
        };
        match self
            .choice
            .languages
            .iter()
            .find(|code| !model.languages.contains(code))
        {
            Some(code) if Model::named(self.model).is_some() => Err(ChoiceError::Script {
                model: model.name,
                code: code.clone(),
            }),
            Some(code) => Err(ChoiceError::Language(code.clone())),
            None => Ok(()),
        }
    }
}
