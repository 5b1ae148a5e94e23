//! The reader of IIIF: Presentation 2 and 3 manifests, Collections, and Image API descriptions.
//!
//! Few real manifests pass the IIIF schema, so only what is extracted is validated. What is extracted serialises as
//! valid Presentation 3. Ids and URLs stay exactly as they came. Text may hold HTML, which whoever shows it must escape.

mod canvas;
mod collection;
mod description;
mod error;
mod image;
mod info;
mod input;
mod json;
mod language;
mod range;
mod sizes;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use scribe_domain::network::UrlPolicy;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

pub use canvas::{Canvas, OcrLink};
pub use collection::{Collection, Member, MemberKind};
pub use description::{Agent, Description, Entry, Link, ViewingDirection};
pub use error::{CanvasFault, ManifestError, UnusableCanvas};
pub use image::{Crop, Image, ImageApi, ImageService};
pub use info::ImageInfo;
pub use language::LanguageMap;
pub use range::{Range, RangeItem};

use crate::formats::warnings::Warnings;

/// The default of `iiif.max_manifest_canvases`.
pub const DEFAULT_MAX_CANVASES: usize = 500;

/// How many skipped Canvases the warnings name one by one.
const NAMED_SKIPS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub max_canvases: usize,
    /// Leave out a Canvas that cannot be imported, instead of refusing the manifest.
    pub skip_unusable_canvases: bool,
    /// Judges the text of each URL that an import or a job would fetch.
    pub policy: &'a UrlPolicy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Two = 2,
    Three = 3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub version: Version,
    pub description: Description,
    /// At least one, in the manifest's order.
    pub canvases: Vec<Canvas>,
    pub skipped: Vec<UnusableCanvas>,
    /// For the person who asked for the import. They include what was skipped.
    pub warnings: Vec<String>,
}

impl Manifest {
    pub fn read(bytes: &[u8], options: Options<'_>) -> Result<Self, ManifestError> {
        let text = input::decode(bytes)?;
        let within_limit = |count| match options.max_canvases {
            limit if count > limit => Err(ManifestError::TooManyCanvases { count, limit }),
            _ => Ok(()),
        };
        // Counting first spares building the tree of a manifest that will be refused.
        if let Ok(outline) = serde_json::from_str::<Outline>(&text) {
            within_limit(outline.canvases())?;
        }
        let root = input::parse(&text)?;
        let (version, holder, declared) = declared_canvases(&root)?;
        within_limit(declared.len())?;

        let mut warnings = Vec::new();
        if version == Version::Two && json::list(&root["sequences"]).len() > 1 {
            warnings.push("the manifest has several sequences; only the first was read".to_owned());
        }
        if !root["mediaSequences"].is_null() {
            warnings.push(
                "the manifest describes sound or video; its image may be only a placeholder"
                    .to_owned(),
            );
        }
        let mut reader = canvas::Reader {
            version,
            policy: options.policy,
            warnings: Warnings::default(),
            position: 0,
        };
        let (mut canvases, mut skipped, mut ids) = (Vec::new(), Vec::new(), HashSet::new());
        for value in declared {
            let canvas = reader.next(value);
            match canvas.and_then(|new| {
                if ids.insert(new.id.clone()) {
                    Ok(new)
                } else {
                    Err(CanvasFault::RepeatedId)
                }
            }) {
                Ok(canvas) => canvases.push(canvas),
                Err(fault) => skipped.push(UnusableCanvas::new(reader.position, value, fault)),
            }
        }
        match skipped.first() {
            Some(first) if canvases.is_empty() => {
                return Err(ManifestError::NoUsableCanvas(first.clone()));
            }
            Some(first) if !options.skip_unusable_canvases => {
                return Err(ManifestError::Unusable {
                    first: first.clone(),
                    count: skipped.len(),
                });
            }
            None if canvases.is_empty() => return Err(ManifestError::NoCanvases),
            _ => {}
        }
        warnings.extend(
            skipped
                .iter()
                .take(NAMED_SKIPS)
                .map(|canvas| format!("skipped {canvas}")),
        );
        if skipped.len() > NAMED_SKIPS {
            warnings.push(format!(
                "skipped {} more Canvases",
                skipped.len() - NAMED_SKIPS
            ));
        }
        warnings.extend(reader.warnings.into_messages("Canvas"));
        warnings.extend(sizes::fit_to_declared(&mut canvases));

        let mut description = Description::read(&root, holder);
        description.structures = range::read(&root["structures"], &canvases[0].id, &mut warnings);
        description.retain_canvases(|id| ids.contains(id));
        Ok(Self {
            version,
            description,
            canvases,
            skipped,
            warnings,
        })
    }
}

/// The version, the object that holds the Canvases, and the Canvases. `@context` is wrong too often to be asked.
fn declared_canvases(root: &Value) -> Result<(Version, &Value, &[Value]), ManifestError> {
    match json::kind(root).as_deref() {
        Some("collection") => Err(ManifestError::Collection),
        Some("manifest") | None if !root["sequences"].is_null() => {
            let sequence = json::first(&root["sequences"]);
            Ok((Version::Two, sequence, json::list(&sequence["canvases"])))
        }
        Some("manifest") | None if root["items"].is_array() => {
            Ok((Version::Three, root, json::list(&root["items"])))
        }
        Some("manifest") => Err(ManifestError::NoCanvases),
        _ if root["protocol"] == "http://iiif.io/api/image" => Err(ManifestError::ImageService),
        _ => Err(ManifestError::Not("manifest")),
    }
}

/// A manifest with only its Canvases counted. A vector of `IgnoredAny` takes no memory.
#[derive(Deserialize)]
struct Outline {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default, alias = "canvases")]
    items: Vec<IgnoredAny>,
    #[serde(default)]
    sequences: Vec<Outline>,
}

impl Outline {
    fn canvases(&self) -> usize {
        match self.kind.as_deref() {
            Some("Collection") => 0,
            _ => self.sequences.first().unwrap_or(self).items.len(),
        }
    }
}
