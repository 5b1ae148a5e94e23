//! The wire format of model workers: the `htr` protocol, versions 1 and 2, and three routes of Scribe's own.
//!
//! Other clients refuse unknown keys, so the types of the shared routes must gain no field. Reading is lenient: unknown
//! keys are ignored, a list may be `null`, and shapes that leave the page are clamped.

mod convert;
pub mod learning;
mod ocr;

use serde::{Deserialize, Deserializer, Serialize};

pub use convert::MalformedPage;
pub use ocr::Ocr;

use crate::{geometry::ImageSpace, table::Table};

/// Every `POST` is `multipart/form-data` with a file `image` and an optional `model`.
pub mod route {
    /// `POST`. Answers [`super::Segments`].
    pub const SEGMENT_V1: &str = "/v1/segment";
    /// `POST`, with one line's crop. Answers [`super::Transcription`].
    pub const TRANSCRIBE_V1: &str = "/v1/transcribe";
    /// `POST`, with the whole page. Answers [`super::Ocr`].
    pub const OCR_V1: &str = "/v1/ocr";
    /// `POST`, with [`super::Hints`] as JSON in `hints`. Answers [`super::Page`].
    pub const SEGMENT_V2: &str = "/v2/segment";
    /// `GET`, with `?model=`. Answers [`super::Capabilities`].
    pub const CAPABILITIES: &str = "/v2/capabilities";
    /// Scribe's own. `POST`, with the whole page, `hints`, and a JSON array of [`super::Line`] in `lines`, of which only
    /// the shapes count. Answers [`super::Lines`].
    pub const LINES: &str = "/scribe/v1/lines";
    /// Scribe's own. `GET`. Answers [`super::Catalog`].
    pub const MODELS: &str = "/scribe/v1/models";
    /// Scribe's own. `POST`, with a stream of [`super::learning`]'s frames each way in place of a form.
    pub const LEARN: &str = "/scribe/v1/learn";
}

/// The `model` of a request that brings a learnt hand in the file `weights`. A worker that lacks hands refuses the name.
pub const LEARNT: &str = "learnt";

/// A request to [`route::SEGMENT_V2`] that has this header gets the grids of tables too, which other clients would refuse.
pub const TABLES_HEADER: &str = "scribe-tables";

/// The most lines in one call of [`route::LINES`].
pub const MAX_LINES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Hints {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub document_type: String,
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capabilities {
    #[serde(deserialize_with = "list")]
    pub levels: Vec<String>,
    pub polygons: bool,
    pub baselines: bool,
    pub reading_order: bool,
    pub region_types: bool,
    pub text: bool,
    pub confidence: bool,
    pub tables: bool,
    pub fields: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// The first is the worker's default.
    pub models: Vec<Model>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    /// What is installed for this model.
    pub languages: Vec<String>,
}

/// The body of any answer but 200 from Scribe's worker. The message holds no document text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub code: RefusalCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefusalCode {
    Unauthenticated,
    BadRequest,
    TooLarge,
    UnknownModel,
    MissingLanguage,
    UnreadableImage,
    Busy,
    Timeout,
    #[serde(other)]
    Internal,
}

/// Says that a Tesseract language pack is missing, and how to install it.
pub fn missing_language(code: &str) -> String {
    if code.len() < 3 || code.contains('-') {
        return format!(
            "{code:?} is not one of Tesseract's language codes, which look like eng, fra and chi_sim"
        );
    }
    let package = code.to_ascii_lowercase().replace('_', "-");
    format!(
        "the language {code:?} is not installed; on Debian or Ubuntu, run `sudo apt-get install tesseract-ocr-{package}`"
    )
}

/// Version 1's segmentation. Despite the name, each of `words` is a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segments {
    #[serde(default)]
    pub provider: String,
    #[serde(deserialize_with = "list")]
    pub words: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Segment {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub confidence: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcription {
    #[serde(default)]
    pub provider: String,
    #[serde(default)]
    pub model: String,
    pub text: String,
}

/// One line for each that was asked for, in the same order. Where nothing could be read, its text is empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lines {
    pub provenance: Provenance,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub htr_page: u32,
    pub width: u32,
    pub height: u32,
    #[serde(default)]
    pub provenance: Provenance,
    #[serde(default, deserialize_with = "list")]
    pub regions: Vec<Region>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    pub provider: String,
    pub model: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    #[serde(default, rename = "type")]
    pub kind: String,
    #[serde(flatten)]
    pub place: Place,
    #[serde(default, deserialize_with = "list")]
    pub lines: Vec<Line>,
    /// See [`TABLES_HEADER`].
    #[serde(rename = "scribeGrid", skip_serializing_if = "Option::is_none")]
    pub grid: Option<Grid>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    pub table: Table<ImageSpace>,
    /// The row and column of each of the region's lines.
    pub cells: Vec<[usize; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten)]
    pub place: Place,
    #[serde(
        default,
        deserialize_with = "list",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub baseline: Vec<Point>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
    #[serde(
        default,
        deserialize_with = "list",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    #[serde(flatten)]
    pub place: Place,
    #[serde(default)]
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    #[serde(rename = "box")]
    pub corners: Corners,
    #[serde(
        default,
        deserialize_with = "list",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub polygon: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Corners {
    pub x1: i64,
    pub y1: i64,
    pub x2: i64,
    pub y2: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

/// Workers written in Go spell an empty list `null`.
fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
