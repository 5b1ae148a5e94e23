//! Readers and writers of OCR files: plain text, hOCR, ALTO and PAGE; and writers of whole items: [`tei`] and [`Rows`].
//!
//! [`read`] tells the format from the bytes, and [`Format::write`] writes one page. To add a format, give it a variant
//! of [`Format`] and a folder with a reader and a writer, and add it to the round-trip test.

mod alto;
mod angle;
mod baselines;
mod error;
mod fitting;
mod hocr;
mod markup;
pub mod mets;
mod ocr_page;
mod page_xml;
mod pdf_text;
mod provenance;
mod reading;
mod repair;
mod rows;
mod spacing;
mod spelling;
pub mod tei;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod warnings;
mod xml;

use serde::{Deserialize, Serialize};

pub use error::{LayerFault, Position, Problem, ReadError};
pub use ocr_page::OcrPage;
pub use pdf_text::{PdfText, read_pdf_text};
pub use provenance::Provenance;
pub use reading::{OcrFile, read};
pub use rows::{Rows, RowsError};

use crate::{geometry::Space, layout::Layout};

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
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Text,
    Hocr,
    /// Written as version 4.4.
    Alto,
    /// Written as version 2019-07-15.
    Page,
}

/// What a written file says about its origin. Writers read no clock, so one revision always gives the same bytes.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The file name or URL of the scan.
    pub image: &'a str,
    /// When the page last changed, in RFC 3339. PAGE requires it.
    pub modified: &'a str,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Text, Self::Hocr, Self::Alto, Self::Page];

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Without the leading dot. ALTO and PAGE differ, so that both can sit beside one scan.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Hocr => "hocr",
            Self::Alto => "alto.xml",
            Self::Page => "page.xml",
        }
    }

    /// Without a charset. Every format is written in UTF-8.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Text => "text/plain",
            Self::Hocr => "text/vnd.hocr+html",
            Self::Alto => "application/alto+xml",
            Self::Page => "application/vnd.prima.page+xml",
        }
    }

    pub fn write<S: Space>(self, layout: &Layout<S>, source: Source<'_>) -> String {
        let mut out = String::new();
        match self {
            Self::Text => return plain_text(layout),
            Self::Hocr => hocr::write(&mut out, layout, source),
            Self::Alto => alto::write(&mut out, layout, source),
            Self::Page => page_xml::write(&mut out, layout, source),
        }
        .expect("writing to a String cannot fail");
        out
    }
}

/// A line of text for each line that has any, and an empty line between regions.
pub fn plain_text<S>(layout: &Layout<S>) -> String {
    let regions = layout.regions.iter().map(|region| {
        let lines = region
            .lines
            .iter()
            .map(|line| spelling::Written::of(line).marked());
        lines
            .filter(|text| !text.is_empty())
            .map(|text| text + "\n")
            .collect::<String>()
    });
    regions
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
