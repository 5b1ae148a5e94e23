//! The paths below `/presentation/v3/`.

use std::fmt;

use scribe_domain::{ImageId, ItemId};

use crate::{formats::Format, page::AnnotationKey};

/// The copies of its text that a published Canvas links. Text overlays take the first, and mirador-textoverlay drops
/// an hOCR line that has no words.
pub const TEXT_FORMATS: [Format; 3] = [Format::Alto, Format::Hocr, Format::Text];

/// Something that exists only while it is published. `Display` gives its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    ItemManifest(ItemId),
    Image(ImageId, ImagePart),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImagePart {
    Manifest,
    Canvas,
    PaintingPage,
    Painting,
    Page,
    Lines,
    Annotation(AnnotationKey),
    Text(Format),
}

impl Resource {
    /// Only the exact spelling of a path names a resource.
    pub fn parse(path: &str) -> Option<Self> {
        let (owner, rest) = path.split_once('/')?;
        let resource = match owner.strip_prefix("item-image-") {
            Some(image) => Self::Image(ImageId(image.parse().ok()?), ImagePart::parse(rest)?),
            None => Self::ItemManifest(owner.strip_prefix("item-")?.parse().ok()?),
        };
        (resource.to_string() == path).then_some(resource)
    }
}

impl ImagePart {
    fn parse(path: &str) -> Option<Self> {
        let fixed = [
            Self::Manifest,
            Self::Page,
            Self::Lines,
            Self::Canvas,
            Self::PaintingPage,
            Self::Painting,
        ];
        let annotation = || {
            Some(Self::Annotation(AnnotationKey(
                path.rsplit('/').next()?.parse().ok()?,
            )))
        };
        fixed
            .into_iter()
            .chain(TEXT_FORMATS.map(Self::Text))
            .find(|part| part.to_string() == path)
            .or_else(annotation)
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ItemManifest(item) => write!(f, "item-{item}/manifest"),
            Self::Image(image, part) => write!(f, "item-image-{image}/{part}"),
        }
    }
}

impl fmt::Display for ImagePart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Manifest => f.write_str("manifest"),
            Self::Canvas => f.write_str("canvas/page-1"),
            Self::PaintingPage => write!(f, "{}/painting", Self::Canvas),
            Self::Painting => write!(f, "{}/items/image", Self::PaintingPage),
            Self::Page => write!(f, "{}/annotations", Self::Canvas),
            Self::Lines => write!(f, "{}/lines", Self::Canvas),
            Self::Annotation(key) => write!(f, "{}/items/{key}", Self::Page),
            Self::Text(format) => write!(f, "{}/text.{}", Self::Canvas, format.extension()),
        }
    }
}
