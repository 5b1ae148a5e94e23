use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// The `type` of a CloudEvent.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    VariantArray,
)]
#[serde(into = "&str", try_from = "String")]
pub enum EventType {
    #[strum(serialize = "dev.scribe.transcription.task.started")]
    TaskStarted,
    #[strum(serialize = "dev.scribe.transcription.task.completed")]
    TaskCompleted,
    #[strum(serialize = "dev.scribe.transcription.completed")]
    TranscriptionCompleted,
    #[strum(serialize = "dev.scribe.transcription.failed")]
    TranscriptionFailed,
    #[strum(serialize = "dev.scribe.transcription.canceled")]
    TranscriptionCanceled,
    #[strum(serialize = "dev.scribe.annotations.saved")]
    Saved,
    #[strum(serialize = "dev.scribe.annotations.reprocessed")]
    Reprocessed,
    #[strum(serialize = "dev.scribe.annotations.published")]
    Published,
    #[strum(serialize = "dev.scribe.annotations.unpublished")]
    Unpublished,
    #[strum(serialize = "dev.scribe.items.created")]
    ItemCreated,
    #[strum(serialize = "dev.scribe.items.deleted")]
    ItemDeleted,
    #[strum(serialize = "dev.scribe.items.changed")]
    ItemChanged,
    #[strum(serialize = "dev.scribe.pages.reviewed")]
    PageReviewed,
}

impl EventType {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Frequent events come with every line or save. They carry no metadata, and a webhook must ask for them.
    pub fn is_frequent(self) -> bool {
        matches!(self, Self::TaskStarted | Self::TaskCompleted | Self::Saved)
    }
}

impl TryFrom<String> for EventType {
    type Error = strum::ParseError;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}
