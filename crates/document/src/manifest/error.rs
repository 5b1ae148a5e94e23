use std::fmt;

use scribe_domain::{
    limits::{CANVAS_URI_BYTES, MANIFEST_BYTES, MIB},
    network::UrlRefusal,
};
use serde_json::Value;

use super::{LanguageMap, json};

/// Why a IIIF document was refused, in words for the person who asked for it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ManifestError {
    #[error("the document is larger than {} MiB", MANIFEST_BYTES / MIB)]
    TooLarge,
    #[error("the document holds more than {} JSON values", json::MAX_VALUES)]
    TooManyValues,
    #[error(
        "the manifest has {count} Canvases, and the limit is {limit}; iiif.max_manifest_canvases can raise it"
    )]
    TooManyCanvases { count: usize, limit: usize },
    #[error(
        "this is a web page or an XML file, not a manifest; in a viewer, look for the IIIF logo or manifest link"
    )]
    WebPage,
    #[error("the document is not valid JSON: {0}")]
    NotJson(String),
    #[error(
        "this is a IIIF Collection, not a manifest; import its manifests, or give it to `scribe ingest`"
    )]
    Collection,
    #[error("this describes an image service, not a manifest; import the image by its URL")]
    ImageService,
    #[error("the document is JSON, but not a IIIF {0}")]
    Not(&'static str),
    #[error("the manifest has no Canvases")]
    NoCanvases,
    #[error("{first}; set skip_unusable_canvases to import the rest ({count} would be left out)")]
    Unusable { first: UnusableCanvas, count: usize },
    #[error("no Canvas can be imported, even with skip_unusable_canvases; {0}")]
    NoUsableCanvas(UnusableCanvas),
}

impl ManifestError {
    /// The document may be sound, but is more than Scribe takes.
    pub fn is_over_limit(&self) -> bool {
        matches!(
            self,
            Self::TooLarge | Self::TooManyValues | Self::TooManyCanvases { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CanvasFault {
    #[error("its id is missing or not an absolute URI")]
    NoId,
    #[error("its id is longer than {CANVAS_URI_BYTES} bytes")]
    LongId,
    #[error("an earlier Canvas has the same id")]
    RepeatedId,
    #[error("neither it nor its image has a width and height")]
    NoSize,
    #[error("it has no JPEG, PNG, GIF, WebP, TIFF or JPEG 2000 image")]
    NoImage,
    #[error("its image's annotation does not have the motivation `painting`")]
    NotPainting,
    #[error("its image's annotation does not target exactly the Canvas's id")]
    InexactTarget,
    #[error("its image's URL is refused: {0}")]
    ImageUrl(UrlRefusal),
    #[error("its image's URL is longer than {} bytes", json::MAX_URL_BYTES)]
    LongImageUrl,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnusableCanvas {
    /// Counts from 1.
    pub position: usize,
    /// Its label, or else its id, cut short.
    pub name: Option<String>,
    pub fault: CanvasFault,
}

impl UnusableCanvas {
    pub(super) fn new(position: usize, canvas: &Value, fault: CanvasFault) -> Self {
        let name = LanguageMap::read(&canvas["label"])
            .text()
            .or_else(|| json::id(canvas).map(str::to_owned));
        let name = name.map(|name| {
            name.chars()
                .filter(|character| !character.is_control())
                .take(120)
                .collect()
        });
        Self {
            position,
            name,
            fault,
        }
    }
}

impl fmt::Display for UnusableCanvas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "Canvas {} ({name}): {}", self.position, self.fault),
            None => write!(f, "Canvas {}: {}", self.position, self.fault),
        }
    }
}
