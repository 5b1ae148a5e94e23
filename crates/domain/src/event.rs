use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantArray;

use crate::{Author, ImageId, ImageKey, ItemId, Revision};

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

/// A row of the event outbox.
#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub kind: EventType,
    item_id: uuid::Uuid,
    image_id: Option<ImageId>,
    revision: Option<Revision>,
    data: Value,
}

impl Event {
    /// `data` is an object with what this kind of event adds. It holds no public URL.
    pub fn image(kind: EventType, image: ImageKey, revision: Revision, data: Value) -> Self {
        Self {
            kind,
            item_id: image.item.0,
            image_id: Some(image.image),
            revision: Some(revision),
            data,
        }
    }

    pub fn item(kind: EventType, item: ItemId, data: Value) -> Self {
        Self {
            kind,
            item_id: item.0,
            image_id: None,
            revision: None,
            data,
        }
    }

    /// `what` is one of the words in docs/programmer/events.md. The page, if it is about one, may be gone.
    pub fn item_changed(item: ItemId, what: &str, page: Option<ImageId>, author: &Author) -> Self {
        let mut data = serde_json::json!({ "change": what, "author": author });
        if let Some(page) = page {
            data["changedImageId"] = serde_json::json!(page);
        }
        Self::item(EventType::ItemChanged, item, data)
    }
}
