use serde::{Deserialize, Serialize};

use crate::{ContextId, HandId, word_enum::word_enum};

word_enum! {
    /// A hint to the segmenter about what it is looking at.
    #[derive(Default)]
    pub enum DocumentType { #[default] Generic, Printed, Newspaper, Manuscript, Letter, Ledger, Form }
}

impl DocumentType {
    pub fn description(self) -> &'static str {
        match self {
            Self::Generic => "Anything, or not known",
            Self::Printed => "Pages of books and other print",
            Self::Newspaper => "Print in several columns",
            Self::Manuscript => "Continuous handwriting",
            Self::Letter => "Correspondence",
            Self::Ledger => "Entries in ruled rows and columns",
            Self::Form => "Print with fields filled in",
        }
    }
}

word_enum! {
    /// How much a vision model may reason before it answers. Copying a line needs as little as the model allows.
    #[derive(Default)]
    pub enum Thinking { #[default] Least, Low, Medium, High }
}

/// How to read a page. It names models, never endpoints: those come from the operator's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelChoice {
    pub segmentation_model: String,
    pub transcription_provider: String,
    /// Empty for the provider's default.
    pub transcription_model: String,
    pub temperature: Option<f64>,
    pub system_prompt: String,
    /// `None` for the default, which is spelt in no other way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thinking: Option<Thinking>,
    pub document_type: DocumentType,
    /// Tesseract's codes, such as `eng` and `frk`. Empty for the engine's default.
    pub languages: Vec<String>,
    /// A learnt model that takes the place of PP-OCR.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hand: Option<HandId>,
}

/// A context as it was when work began. Later edits of the context do not reach it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContextSnapshot {
    pub id: ContextId,
    pub name: String,
    #[serde(flatten)]
    pub models: ModelChoice,
}

/// What the operator says that the institution runs itself. Only these see a withheld page.
#[derive(Clone, Debug, Default)]
pub struct InHouseModels {
    pub providers: Vec<String>,
    pub segmenters: Vec<String>,
}

impl InHouseModels {
    pub fn runs(&self, choice: &ModelChoice) -> bool {
        self.providers.contains(&choice.transcription_provider)
            && self.segmenters.contains(&choice.segmentation_model)
    }
}
