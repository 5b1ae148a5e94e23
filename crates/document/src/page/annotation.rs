//! One annotation: its JSON as it came, and the few facts that let a page be handled without parsing it.

use std::sync::{Arc, OnceLock};

use super::{
    ids::{AnnotationKey, Canvas},
    json::{BASE_MARK, Json},
    target,
};
use crate::{
    geometry::{CanvasSpace, Point, Rect},
    halves::Halves,
    layout::Shape,
    text::Direction,
};

const HALVES: &str = "brokenWords";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Granularity {
    Page,
    Block,
    Paragraph,
    Line,
    Word,
    Glyph,
}

/// Who last changed a line's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Writer {
    Model,
    /// Here, or elsewhere as an imported file says.
    Person,
    /// An imported file that does not say that people wrote it.
    Import,
}

/// Revisions share the annotations that did not change, so one pointer comparison shows that.
pub type Item = Arc<Annotation>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub key: AnnotationKey,
    /// `None` for a comment.
    pub granularity: Option<Granularity>,
    /// A word's always names a line of its page. A line's may name nothing.
    pub parent: Option<AnnotationKey>,
    pub bounds: Rect<CanvasSpace>,
}

#[derive(Debug)]
pub struct Annotation {
    pub header: Header,
    /// In stored form: compact, with [`super::json::BASE_MARK`] for the public address.
    pub json: Box<str>,
    content: OnceLock<Content>,
    digest: OnceLock<Digest>,
}

/// What each save needs to know of every annotation, kept so that it reads the JSON only of those that changed.
#[derive(Clone, Copy, Debug)]
pub struct Digest {
    pub crc: u32,
    /// How many ids lack the public address.
    pub own_ids: u32,
}

impl std::ops::Deref for Annotation {
    type Target = Header;

    fn deref(&self) -> &Header {
        &self.header
    }
}

#[derive(Debug)]
struct Content {
    text: String,
    confidence: Option<f32>,
    written_by: Option<Writer>,
    direction: Option<Direction>,
}

impl Content {
    fn of(tree: &Json<'_>) -> Self {
        let confidence = match tree.get("confidence") {
            Some(Json::Literal(number)) => number
                .parse()
                .ok()
                .filter(|number| (0.0..=1.0).contains(number)),
            _ => None,
        };
        let written_by = tree
            .text("writtenBy")
            .and_then(|writer| writer.parse().ok());
        Self {
            text: without_nul(text_of(tree).unwrap_or_default()),
            confidence,
            written_by,
            direction: text_body(tree)
                .unwrap_or(tree)
                .text("textDirection")
                .and_then(|name| name.parse().ok()),
        }
    }
}

/// JSON can spell a NUL, which Postgres, XML and the API's strings cannot hold. A space keeps every offset.
pub fn without_nul(text: &str) -> String {
    text.replace('\0', " ")
}

fn has_purpose(body: &Json<'_>, purposes: &[&str]) -> bool {
    let mut given = body
        .get("purpose")
        .into_iter()
        .flat_map(Json::list)
        .filter_map(Json::as_str);
    given.any(|purpose| purposes.contains(&purpose))
}

pub fn is_transcription(body: &Json<'_>) -> bool {
    body.text("value").is_some()
        && !has_purpose(
            body,
            &["classifying", "tagging", "commenting", "describing"],
        )
}

fn text_body<'a, 'j>(tree: &'a Json<'j>) -> Option<&'a Json<'j>> {
    tree.get("body")?
        .list()
        .iter()
        .find(|body| is_transcription(body))
}

pub fn text_of<'a>(tree: &'a Json<'_>) -> Option<&'a str> {
    text_body(tree).map_or_else(|| tree.text("bodyValue"), |body| body.text("value"))
}

impl Annotation {
    pub fn stored(header: Header, json: &str) -> Item {
        Arc::new(Self {
            header,
            json: json.into(),
            content: OnceLock::new(),
            digest: OnceLock::new(),
        })
    }

    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| Digest {
            crc: crc32fast::hash(self.json.as_bytes()),
            own_ids: memchr::memchr_iter(BASE_MARK as u8, self.json.as_bytes()).count() as u32,
        })
    }

    /// Whether the two are stored as the same bytes.
    pub fn is_identical(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.header == other.header && self.json == other.json
    }

    pub fn is(&self, granularity: Granularity) -> bool {
        self.granularity == Some(granularity)
    }

    pub fn text(&self) -> &str {
        &self.content().text
    }

    pub fn is_blank(&self) -> bool {
        self.text().trim().is_empty()
    }

    pub fn confidence(&self) -> Option<f32> {
        self.content().confidence
    }

    pub fn written_by(&self) -> Option<Writer> {
        self.content().written_by
    }

    /// As someone has set it, or else by the first letter.
    pub fn direction(&self) -> Direction {
        let set = self.content().direction;
        set.unwrap_or_else(|| Direction::of(self.text()))
    }

    /// Whether the two say the same in the same place, however their JSON is spelled.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.bounds == other.bounds && (self.json == other.json || self.text() == other.text())
    }

    /// A region's or a line's type.
    pub fn kind(&self) -> Option<String> {
        let tree = self.json.contains("classifying").then(|| self.tree())?;
        let bodies = tree.get("body")?.list().iter();
        bodies
            .filter(|body| has_purpose(body, &["classifying"]))
            .find_map(|body| body.text("value").map(str::to_owned))
    }

    pub fn halves(&self) -> Halves {
        let tree = self.json.contains(HALVES).then(|| self.tree());
        let halves = tree.and_then(|tree| serde_json::from_str(&tree.get(HALVES)?.to_text()).ok());
        halves.unwrap_or_default()
    }

    /// The shape and the baseline.
    pub fn drawing(&self, canvas: &Canvas) -> (Shape<CanvasSpace>, Vec<Point<CanvasSpace>>) {
        let tree = self.json.contains("SvgSelector").then(|| self.tree());
        let first = tree
            .as_ref()
            .and_then(|tree| tree.get("target")?.list().first());
        let (outline, baseline) = first
            .map(|first| target::drawing(first, canvas.size()))
            .unwrap_or_default();
        (
            Shape {
                bounds: self.bounds,
                outline,
            },
            baseline,
        )
    }

    pub fn edit(&self) -> Edit<'_> {
        Edit {
            header: self.header,
            tree: self.tree(),
        }
    }

    fn content(&self) -> &Content {
        self.content.get_or_init(|| Content::of(&self.tree()))
    }

    /// It parsed when it was stored. Were it damaged since, it would read as empty.
    pub(super) fn tree(&self) -> Json<'_> {
        Json::parse(&self.json).unwrap_or(Json::Object(Vec::new()))
    }
}

/// An annotation that is being changed. Each method touches only what it names.
pub struct Edit<'a> {
    pub header: Header,
    pub tree: Json<'a>,
}

impl<'a> Edit<'a> {
    pub fn new(
        canvas: &Canvas,
        kind: Granularity,
        shape: &Shape<CanvasSpace>,
        baseline: &[Point<CanvasSpace>],
    ) -> Self {
        let key = AnnotationKey::generate();
        let body = Json::object([
            ("type", "TextualBody".into()),
            ("format", "text/plain".into()),
            ("value", "".into()),
        ]);
        let tree = Json::object([
            ("id", canvas.reference(&canvas.annotation_id(key))),
            ("type", "Annotation".into()),
            ("motivation", "supplementing".into()),
            ("textGranularity", <&str>::from(kind).into()),
            ("body", Json::Array(vec![body])),
            ("target", Json::Object(Vec::new())),
        ]);
        let header = Header {
            key,
            granularity: Some(kind),
            parent: None,
            bounds: shape.bounds,
        };
        Self { header, tree }.shape(canvas, shape, baseline)
    }

    pub fn key(mut self, canvas: &Canvas, key: AnnotationKey) -> Self {
        self.header.key = key;
        self.tree
            .set("id", canvas.reference(&canvas.annotation_id(key)));
        self
    }

    pub fn parent(mut self, parent: Option<AnnotationKey>) -> Self {
        self.header.parent = parent;
        self.put("parent", parent.map(|key| key.to_string().into()))
    }

    /// A line's marks follow.
    pub fn text(mut self, text: &str) -> Self {
        let mut bodies = self
            .tree
            .get_mut("body")
            .into_iter()
            .flat_map(Json::list_mut);
        match bodies.find(|body| is_transcription(body)) {
            Some(body) => body.set("value", text.to_owned().into()),
            None => self.tree.set("bodyValue", text.to_owned().into()),
        }
        self.with_moved_marks()
    }

    pub fn kind(mut self, kind: &'a str) -> Self {
        if let Some(Json::Array(bodies)) = self.tree.get_mut("body") {
            let members = [
                ("type", "TextualBody"),
                ("purpose", "classifying"),
                ("value", kind),
            ];
            bodies.push(Json::object(
                members.map(|(name, value)| (name, value.into())),
            ));
        }
        self
    }

    pub fn confidence(self, confidence: Option<f32>) -> Self {
        let rounded = confidence
            .filter(|value| value.is_finite())
            .map(|value| (value.clamp(0.0, 1.0) * 1e4).round() / 1e4);
        self.put(
            "confidence",
            rounded.map(|value| Json::Literal(value.to_string().into())),
        )
    }

    pub fn halves(self, halves: &Halves) -> Self {
        let given = (*halves != Halves::default()).then(|| serde_json::json!(halves).to_string());
        self.put(HALVES, given.map(|json| Json::Literal(json.into())))
    }

    pub fn written_by(self, writer: Option<Writer>) -> Self {
        self.put(
            "writtenBy",
            writer.map(|writer| <&str>::from(writer).into()),
        )
    }

    pub fn shape(
        mut self,
        canvas: &Canvas,
        shape: &Shape<CanvasSpace>,
        baseline: &[Point<CanvasSpace>],
    ) -> Self {
        let shape = Shape {
            bounds: shape.bounds.clamped(canvas.size()),
            outline: shape.outline.clone(),
        };
        self.header.bounds = shape.bounds;
        if let Some(first) = self
            .tree
            .get_mut("target")
            .and_then(|targets| targets.list_mut().first_mut())
        {
            target::set_shape(first, canvas, &shape, baseline);
        }
        self
    }

    pub fn finish(self) -> Item {
        let content = Content::of(&self.tree).into();
        Arc::new(Annotation {
            header: self.header,
            json: self.tree.to_text().into(),
            content,
            digest: OnceLock::new(),
        })
    }

    pub(super) fn put(mut self, name: &'static str, value: Option<Json<'a>>) -> Self {
        match value {
            Some(value) => self.tree.set(name, value),
            None => _ = self.tree.remove(name),
        }
        self
    }
}
