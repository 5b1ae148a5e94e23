//! What a header means.

use scribe_domain::Described;

/// Marks a free field whose label would otherwise name one of Scribe's own columns.
const FIELD: &str = "field:";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Column {
    Id,
    Folder,
    Collection,
    Title,
    Identifier,
    Rights,
    Language,
    ExternalReference,
    Field(String),
}

impl Column {
    pub const OWN: [Self; 8] = [
        Self::Id,
        Self::Folder,
        Self::Collection,
        Self::Title,
        Self::Identifier,
        Self::Rights,
        Self::Language,
        Self::ExternalReference,
    ];

    /// `None` for an empty header.
    pub fn named(header: &str) -> Option<Self> {
        let label = header.split_whitespace().collect::<Vec<_>>().join(" ");
        let name = label.to_lowercase().replace([' ', '_', '-', '.', ':'], "");
        let name = name
            .strip_prefix("dcterms")
            .or(name.strip_prefix("dc"))
            .unwrap_or(&name);
        Some(match name {
            "id" | "itemid" => Self::Id,
            "folder" => Self::Folder,
            "collection" => Self::Collection,
            "title" => Self::Title,
            "identifier" => Self::Identifier,
            "rights" => Self::Rights,
            "language" => Self::Language,
            "externalreference" | "externalreferenceid" => Self::ExternalReference,
            _ => Self::Field(
                Some(label.strip_prefix(FIELD).unwrap_or(&label).trim())
                    .filter(|it| !it.is_empty())?
                    .into(),
            ),
        })
    }

    pub fn header(&self) -> String {
        match self {
            Self::Id => "id",
            Self::Folder => "folder",
            Self::Collection => "collection",
            Self::Title => "title",
            Self::Identifier => "identifier",
            Self::Rights => "rights",
            Self::Language => "language",
            Self::ExternalReference => "external reference",
            Self::Field(label) if Self::named(label).as_ref() == Some(self) => label,
            Self::Field(label) => return format!("{FIELD} {label}"),
        }
        .to_owned()
    }

    pub fn values(&self, item: &Described) -> Vec<String> {
        let own = match self {
            Self::Id => return vec![item.id.to_string()],
            Self::Folder => &item.folder,
            Self::Collection => item.collection.as_str(),
            Self::Title => &item.title,
            Self::Identifier => &item.record.identifier,
            Self::Rights => &item.record.rights,
            Self::Language => &item.record.language,
            Self::ExternalReference => &item.external_reference_id,
            Self::Field(label) => {
                let fields = item.record.fields.iter().filter(|it| it.label == *label);
                return fields.map(|it| it.value.clone()).collect();
            }
        };
        vec![own.to_owned()]
    }

    /// Whether a row can name its item by it.
    pub fn is_key(&self) -> bool {
        matches!(
            self,
            Self::Id | Self::Folder | Self::ExternalReference | Self::Identifier
        )
    }

    /// The same as the API's.
    pub fn max_chars(&self) -> usize {
        match self {
            Self::Id | Self::Title | Self::Language => 255,
            Self::Identifier | Self::ExternalReference => 512,
            Self::Folder | Self::Collection => 1024,
            Self::Rights => 2000,
            Self::Field(_) => 10_000,
        }
    }
}
