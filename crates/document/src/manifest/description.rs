//! What a manifest says about its object.

use scribe_domain::ItemRecord;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{LanguageMap, Range, json, range};

/// The layouts that a viewer can give a manifest. They exclude each other.
const LAYOUTS: [&str; 4] = ["paged", "individuals", "continuous", "unordered"];

/// Serialises as the properties of a Presentation 3 manifest, without the empty ones, and reads back from them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Description {
    /// Empty when the source has none. A published manifest needs one.
    #[serde(skip_serializing_if = "LanguageMap::is_empty")]
    pub label: LanguageMap,
    #[serde(skip_serializing_if = "LanguageMap::is_empty")]
    pub summary: LanguageMap,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metadata: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required_statement: Option<Entry>,
    /// From Creative Commons or RightsStatements.org, which is all that IIIF allows. Other terms are in `metadata`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rights: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub provider: Vec<Agent>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub homepage: Vec<Link>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewing_direction: Option<ViewingDirection>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub behavior: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub structures: Vec<Range>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub label: LanguageMap,
    pub value: LanguageMap,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub struct Agent {
    pub id: String,
    pub label: LanguageMap,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub homepage: Vec<Link>,
}

/// A web page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "Text")]
pub struct Link {
    pub id: String,
    pub label: LanguageMap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ViewingDirection {
    LeftToRight,
    RightToLeft,
    TopToBottom,
    BottomToTop,
}

impl Description {
    /// All but the ranges. In version 2 the sequence may give the direction and layout, and then it wins.
    pub(super) fn read(manifest: &Value, sequence: &Value) -> Self {
        let mut metadata = Entry::list(&manifest["metadata"]);
        let mut rights = None;
        for terms in json::list(json::either(manifest, "rights", "license")) {
            match standard_rights(terms) {
                Some(standard) if rights.is_none() => rights = Some(standard),
                _ => metadata.extend(Entry::labelled("Rights", terms)),
            }
        }
        let direction = |holder: &Value| {
            ViewingDirection::deserialize(json::first(&holder["viewingDirection"])).ok()
        };
        let hints = |holder| json::strings(json::either(holder, "behavior", "viewingHint"));
        let layout = hints(sequence)
            .chain(hints(manifest))
            .find(|hint| LAYOUTS.contains(hint));
        let statement = Entry::read(json::first(&manifest["requiredStatement"]));
        Self {
            label: LanguageMap::read(&manifest["label"]),
            summary: LanguageMap::read(json::either(manifest, "summary", "description")),
            metadata,
            required_statement: statement
                .or_else(|| Entry::labelled("Attribution", &manifest["attribution"])),
            rights,
            provider: json::list(&manifest["provider"])
                .iter()
                .filter_map(Agent::read)
                .collect(),
            homepage: Link::list(json::either(manifest, "homepage", "related")),
            viewing_direction: direction(sequence).or_else(|| direction(manifest)),
            behavior: layout.map(str::to_owned).into_iter().collect(),
            structures: Vec::new(),
        }
    }

    /// Adds what people have said here. Their rights take the place of the source's.
    pub fn add(&mut self, record: &ItemRecord) {
        let standard = standard_rights(&record.rights.as_str().into());
        let other_rights = if standard.is_some() {
            ""
        } else {
            &record.rights
        };
        if !record.rights.is_empty() {
            self.rights = standard;
        }
        let named = [
            ("Identifier", &*record.identifier),
            ("Language", &record.language),
            ("Rights", other_rights),
        ];
        let named = named
            .into_iter()
            .map(|(label, value)| (LanguageMap::in_language("en", label), value));
        let free = record
            .fields
            .iter()
            .map(|field| (LanguageMap::plain(&field.label), &*field.value));
        let entries = named.chain(free).map(|(label, value)| Entry {
            label,
            value: LanguageMap::plain(&as_text(value)),
        });
        self.metadata
            .extend(entries.filter(|entry| !entry.value.is_empty()));
    }

    /// Removes from the ranges each Canvas whose id fails the test, and each range that is then empty.
    pub fn retain_canvases(&mut self, keep: impl Fn(&str) -> bool) {
        self.structures
            .retain_mut(|each| range::retain_canvases(each, &keep));
    }
}

/// Viewers read a metadata value as HTML, so text that could pass for a tag is sent as HTML that spells it.
fn as_text(value: &str) -> String {
    if value.contains('<') {
        format!("<span>{}</span>", quick_xml::escape::partial_escape(value))
    } else {
        value.to_owned()
    }
}

/// These vocabularies are served over HTTPS, but their ids begin with `http:`.
fn standard_rights(terms: &Value) -> Option<String> {
    let url = json::web_url(terms)?;
    let address = url.split_once("://")?.1.trim_start_matches("www.");
    let address = address.replacen(
        "rightsstatements.org/page/",
        "rightsstatements.org/vocab/",
        1,
    );
    [
        "creativecommons.org/licenses/",
        "creativecommons.org/publicdomain/",
        "rightsstatements.org/vocab/",
    ]
    .iter()
    .any(|vocabulary| address.starts_with(vocabulary))
    .then(|| format!("http://{}", address.split('?').next().unwrap_or_default()))
}

impl Entry {
    pub(super) fn list(entries: &Value) -> Vec<Self> {
        json::list(entries).iter().filter_map(Self::read).collect()
    }

    fn read(entry: &Value) -> Option<Self> {
        Self::new(LanguageMap::read(&entry["label"]), &entry["value"])
    }

    fn labelled(label: &str, value: &Value) -> Option<Self> {
        Self::new(LanguageMap::in_language("en", label), value)
    }

    fn new(label: LanguageMap, value: &Value) -> Option<Self> {
        Some(Self {
            label,
            value: LanguageMap::read(value),
        })
        .filter(|entry| !entry.value.is_empty())
    }
}

impl Agent {
    fn read(agent: &Value) -> Option<Self> {
        let Link { id, label } = Link::read(agent)?;
        Some(Self {
            id,
            label,
            homepage: Link::list(&agent["homepage"]),
        })
    }
}

impl Link {
    fn list(links: &Value) -> Vec<Self> {
        json::list(links).iter().filter_map(Self::read).collect()
    }

    fn read(link: &Value) -> Option<Self> {
        let (id, label) = (json::web_url(link)?, LanguageMap::read(&link["label"]));
        Some(Self {
            label: if label.is_empty() {
                LanguageMap::plain(&id)
            } else {
                label
            },
            id,
        })
    }
}
