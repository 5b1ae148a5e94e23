//! Every IIIF id that Scribe mints.

use std::{cell::Cell, fmt, sync::Arc};

use scribe_domain::{ImageId, ItemId, limits};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::json::{BASE_MARK, Json};
use crate::geometry::{CanvasSpace, Rect, Rotation, Size};

/// Defines Scribe's own terms. It is served at [`Site::context_id`].
pub const CONTEXT_DOCUMENT: &str = r#"{
  "@context": {
    "@version": 1.1,
    "brokenWords": {"@id": "urn:x-scribe:brokenWords", "@type": "@json"},
    "parent": "urn:x-scribe:parent",
    "confidence": "urn:x-scribe:confidence",
    "writtenBy": "urn:x-scribe:writtenBy",
    "markedText": "urn:x-scribe:markedText",
    "marks": {"@id": "urn:x-scribe:marks", "@type": "@json"},
    "table": {"@id": "urn:x-scribe:table", "@type": "@json"},
    "cellPoint": {"@id": "urn:x-scribe:cellPoint", "@type": "@json"},
    "joined": {"@id": "urn:x-scribe:joined", "@type": "@json"}
  }
}
"#;

/// The settings of a deployment that its pages depend on.
#[derive(Clone, Debug)]
pub struct Site {
    base: Arc<str>,
    pub(super) max_annotations: usize,
}

impl Site {
    pub fn new(public_url: &str) -> Self {
        // Pages are expanded by copying this into JSON strings.
        let address = public_url
            .trim_end_matches('/')
            .replace('"', "%22")
            .replace('\\', "%5C");
        Self {
            base: format!("{address}/presentation/v3").into(),
            max_annotations: limits::DEFAULT_ANNOTATIONS,
        }
    }

    pub fn with_max_annotations(self, limit: usize) -> Self {
        Self {
            max_annotations: limit.min(limits::MAX_ANNOTATIONS),
            ..self
        }
    }

    /// What every id starts with.
    pub fn base(&self) -> &str {
        &self.base
    }

    pub fn context_id(&self) -> String {
        format!("{}/context.json", self.base)
    }

    pub fn item_manifest_id(&self, item: ItemId) -> String {
        format!("{}/item-{item}/manifest", self.base)
    }

    pub fn canvas(
        &self,
        image: ImageId,
        imported_uri: Option<&str>,
        size: Size<CanvasSpace>,
    ) -> Canvas {
        let own = format!("{}/item-image-{image}/canvas/page-1", self.base).into();
        Canvas {
            site: self.clone(),
            image,
            own,
            imported: imported_uri.map(Arc::from),
            size,
            turn: Rotation::NONE,
        }
    }
}

/// The Canvas of one image, and the ids beneath it.
#[derive(Clone, Debug)]
pub struct Canvas {
    site: Site,
    image: ImageId,
    own: Arc<str>,
    imported: Option<Arc<str>>,
    size: Size<CanvasSpace>,
    turn: Rotation,
}

impl Canvas {
    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn image(&self) -> ImageId {
        self.image
    }

    pub fn size(&self) -> Size<CanvasSpace> {
        self.size
    }

    /// How far the Canvas has been turned since it was made.
    pub fn turn(&self) -> Rotation {
        self.turn
    }

    /// The same Canvas, as it is after a turn or with another image.
    pub fn framed(&self, size: Size<CanvasSpace>, turn: Rotation) -> Self {
        Self {
            size,
            turn,
            ..self.clone()
        }
    }

    pub fn uri(&self) -> &str {
        self.imported.as_ref().unwrap_or(&self.own)
    }

    /// The URI of a part of it.
    pub fn part_uri(&self, part: Rect<CanvasSpace>) -> String {
        let [x, y, width, height] = part.xywh();
        format!("{}#xywh={x},{y},{width},{height}", self.uri())
    }

    pub fn painting_page_id(&self) -> String {
        format!("{}/painting", self.own)
    }

    pub fn painting_id(&self) -> String {
        format!("{}/painting/items/image", self.own)
    }

    pub fn page_id(&self) -> String {
        format!("{}/annotations", self.own)
    }

    pub fn annotation_id(&self, key: AnnotationKey) -> String {
        format!("{}/annotations/items/{key}", self.own)
    }

    /// An annotation's public JSON, from its stored form.
    pub fn expand_annotation(&self, stored: &str) -> String {
        stored.replace(BASE_MARK, self.site.base())
    }

    /// An id as it is stored: without the public address, if it is ours.
    pub(super) fn reference(&self, id: &str) -> Json<'static> {
        self.own_path(id).map_or_else(
            || id.to_owned().into(),
            |path| Json::Own(path.to_owned().into()),
        )
    }

    /// Takes the public address off the ids in a value. Only properties that hold ids are read, never text.
    pub(super) fn abbreviate(&self, value: &mut Json<'_>, is_id: bool) {
        match value {
            Json::String(id) if is_id && self.own_path(id).is_some() => *value = self.reference(id),
            Json::Array(items) => items
                .iter_mut()
                .for_each(|item| self.abbreviate(item, is_id)),
            Json::Object(members) => {
                for (name, member) in members {
                    let holds_id = [
                        "id", "@id", "@context", "target", "source", "scope", "partOf", "next",
                        "prev",
                    ];
                    self.abbreviate(member, holds_id.contains(&name.as_ref()));
                }
            }
            _ => {}
        }
    }

    /// A Canvas imported from this very server is still foreign: its URI does not move with the public address.
    fn own_path<'a>(&self, id: &'a str) -> Option<&'a str> {
        let on_imported = |uri: &str| {
            id.strip_prefix(uri)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
        };
        let path = id
            .strip_prefix(self.site.base())
            .filter(|path| path.starts_with('/'));
        path.filter(|_| !self.imported.as_deref().is_some_and(on_imported))
    }
}

/// The last segment of an annotation's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AnnotationKey(pub Uuid);

impl AnnotationKey {
    /// Up to 256 in a row differ only in their last byte. Wholly random keys would be half of a compressed page.
    pub fn generate() -> Self {
        thread_local!(static NEXT: Cell<u128> = const { Cell::new(0) });
        let key = match NEXT.get() {
            next if next & 0xff != 0 => next,
            _ => Uuid::new_v4().as_u128() & !0xff,
        };
        NEXT.set(key + 1);
        Self(Uuid::from_u128(key))
    }

    /// The key that an annotation with this id has, or gets when it is saved. A foreign id always gives the same key,
    /// so whatever refers to it can follow.
    pub fn of(id: &str) -> Self {
        id.rsplit('/')
            .next()
            .and_then(Self::from_hex)
            .unwrap_or_else(|| {
                let digest = Sha256::digest(id);
                Self(Uuid::from_bytes(std::array::from_fn(|n| digest[n])))
            })
    }

    pub(super) fn from_hex(digits: &str) -> Option<Self> {
        Uuid::try_parse(digits)
            .ok()
            .filter(|_| digits.len() == 32)
            .map(Self)
    }
}

impl fmt::Display for AnnotationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0.simple(), f)
    }
}
