//! What an export is asked to be.

use scribe_document::{
    formats::{Format, tei},
    sheet::TableFormat,
};
use scribe_proto::v1::AnnotationExportFormat as Asked;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Output {
    /// Written a page at a time.
    Pages(Format),
    Pdf,
    Tei,
    /// Of the pages' tables.
    Rows(TableFormat),
}

impl From<Asked> for Output {
    fn from(asked: Asked) -> Self {
        match asked {
            Asked::PlainText | Asked::Unspecified => Self::Pages(Format::Text),
            Asked::Hocr => Self::Pages(Format::Hocr),
            Asked::PageXml => Self::Pages(Format::Page),
            Asked::AltoXml => Self::Pages(Format::Alto),
            Asked::Pdf => Self::Pdf,
            Asked::Tei => Self::Tei,
            Asked::Csv => Self::Rows(TableFormat::Csv),
            Asked::Xlsx => Self::Rows(TableFormat::Xlsx),
        }
    }
}

impl Output {
    /// Without the leading dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Pages(format) => format.extension(),
            Self::Pdf => "pdf",
            Self::Tei => tei::EXTENSION,
            Self::Rows(TableFormat::Csv) => "csv",
            Self::Rows(TableFormat::Xlsx) => "xlsx",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Pages(format) => format.media_type(),
            Self::Pdf => "application/pdf",
            Self::Tei => tei::MEDIA_TYPE,
            Self::Rows(TableFormat::Csv) => "text/csv",
            Self::Rows(TableFormat::Xlsx) => {
                "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
            }
        }
    }

    /// Whether the pages of an item make one file, and not a ZIP.
    pub fn binds(self) -> bool {
        !matches!(
            self,
            Self::Pages(Format::Hocr | Format::Alto | Format::Page)
        )
    }

    /// The others hold the marks themselves, or the boxes of the words as written.
    pub fn has_reading_text(self) -> bool {
        matches!(self, Self::Pages(Format::Text) | Self::Rows(_))
    }
}
