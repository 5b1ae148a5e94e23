//! What people say of an item, and of the files behind its pages.

use serde::{Deserialize, Serialize};

use crate::{CollectionPath, ItemId};

/// What an item's manifests say of it, beside its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ItemRecord {
    pub identifier: String,
    /// A URI, or a sentence.
    pub rights: String,
    pub language: String,
    pub fields: Vec<RecordField>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordField {
    pub label: String,
    pub value: String,
}

/// Such as `de` and `sr-Cyrl`, and not a language's name.
pub fn is_language_tag(text: &str) -> bool {
    let mut parts = text.split('-');
    let is_language = |part: &str| {
        (2..=3).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_alphabetic())
    };
    parts.next().is_some_and(is_language)
        && parts.all(|part| {
            (1..=8).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_alphanumeric())
        })
}

impl ItemRecord {
    /// The most that [`Self::bytes`] may be.
    pub const MAX_BYTES: usize = 64 << 10;

    pub fn bytes(&self) -> usize {
        let fields: usize = self
            .fields
            .iter()
            .map(|field| field.label.len() + field.value.len())
            .sum();
        self.identifier.len() + self.rights.len() + self.language.len() + fields
    }
}

/// An item as a metadata sheet shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Described {
    pub id: ItemId,
    pub title: String,
    pub collection: CollectionPath,
    pub folder: String,
    pub external_reference_id: String,
    pub record: ItemRecord,
}

/// The file of which an upload is a smaller copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MasterFile {
    pub filename: String,
    pub sha256: String,
    pub width: u32,
    pub height: u32,
}
